// An OpenID Connect provider on loopback, at which anyone can sign in as any email. Those that start with "unverified" aren't confirmed,
// and those with "entra" have Entra ID's claim in place of the standard one.
import Provider from 'oidc-provider';

const [port, redirect] = process.argv.slice(2);
new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: 'sluice', client_secret: 'hush', redirect_uris: [redirect] }],
  claims: { email: ['email', 'email_verified', 'xms_edov'] },
  findAccount: (context, id) => ({ accountId: id, claims: () => ({ sub: id, email: id, [id.includes('entra') ? 'xms_edov' : 'email_verified']: !id.startsWith('unverified') }) }),
}).listen(port, '127.0.0.1');
