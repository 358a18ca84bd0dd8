// Who is signed in, and which tenant they are looking at.
export const session = {
  known: false,
  user: null,
  /** Why the last session ended, if its user didn't end it. */
  ended: null,
  /** What isn't answering: servers by name, or Sluice itself. */
  down: [],
  viewing: sessionStorage.getItem('tenant') ?? '',
  onChange() {},
};

const ENDED = 'Your session has ended: it ran out, its key was revoked, or your access was removed. Sign in again.';

export function setUser(user, { signedOut } = {}) {
  const ended = user || signedOut ? null : session.user ? ENDED : session.ended;
  const now = { known: true, user, ended, down: user?.down ?? [] };
  if (Object.entries(now).some(([name, value]) => JSON.stringify(session[name]) !== JSON.stringify(value)))
    Object.assign(session, now).onChange();
}

export function setUnreachable() {
  Object.assign(session, { known: true, down: ['Sluice'] }).onChange();
}

export function view(tenant) {
  sessionStorage.setItem('tenant', tenant);
  Object.assign(session, { viewing: tenant }).onChange();
}

/** By label, which opens only some of the pages. */
export const isLimited = () => Object.keys(session.user.labels).length > 0;

export const isAdmin = () => session.user.admin;

/** Those of a person who is no admin. */
export const grantedTenants = () => (session.user?.person && !isAdmin() ? Object.keys(session.user.person.tenants) : []);

/** Empty while an admin looks at every tenant. */
export const currentTenant = () =>
  grantedTenants().includes(session.viewing) ? session.viewing : (session.user?.tenant ?? session.viewing);

const scopes = () => (grantedTenants().length ? session.user.person.tenants[currentTenant()] : session.user.scopes);

export const can = (scope) => scopes().includes(scope) || (scope === 'acknowledge' && can('configure'));
