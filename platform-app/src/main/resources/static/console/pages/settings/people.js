import { api, path } from '../../api.js';
import { labelText } from '../../format.js';
import { html } from '../../lib.js';
import { ask } from '../../ui/dialog.js';
import { labelsField, nameField, tenantNames } from '../../ui/fields.js';
import { act } from '../../ui/notices.js';
import { Card } from '../../ui/parts.js';
import { buttonColumn, PagedTable } from '../../ui/table.js';
import { SCOPES } from './tenants.js';

const route = (email) => path`/admin/people/${email}`;

async function editPerson(listed) {
  const existing = listed && (await api('').get(route(listed.email)));
  const granted = Object.entries(existing?.tenants ?? {});
  const tenants = await tenantNames();
  // Each tenant's fields appear once the one before is chosen.
  const rows = tenants.slice(0, granted.length + 10).flatMap((_, at) => {
    const isShown = (form) => !form.admin && (at <= granted.length || form[`grants.${at - 1}.tenant`]);
    const isChosen = (form) => isShown(form) && form[`grants.${at}.tenant`];
    return [
      { name: `grants.${at}.tenant`, label: `Tenant ${at + 1}`, options: ['', ...tenants], value: granted[at]?.[0], when: isShown },
      {
        name: `grants.${at}.scopes`,
        label: `Scopes in tenant ${at + 1}`,
        type: 'checks',
        options: SCOPES,
        value: granted[at]?.[1] ?? ['read'],
        when: isChosen,
      },
    ];
  });
  function byTenant(grants) {
    const chosen = Object.values(grants).map(({ tenant, scopes }) => [tenant, scopes]);
    const twice = chosen.find(([tenant], at) => chosen.findIndex(([other]) => other === tenant) !== at);
    if (twice) throw new Error(`${twice[0]} is in two rows. Give all its scopes in one.`);
    return Object.fromEntries(chosen);
  }
  ask({
    title: existing ? `Edit ${existing.email}` : 'Add a person',
    text: 'The scope control lets them write to equipment.',
    fields: [
      { ...nameField(existing, 'email', 'Email'), wide: true },
      { name: 'admin', label: 'Admin of everything', type: 'checkbox', value: existing?.admin, wide: true },
      ...rows,
      {
        ...labelsField(existing?.labels),
        label: 'Limited to labels',
        hint: 'They then see only those devices. That goes only with read and acknowledge.',
        when: (form) => !form.admin,
      },
    ],
    action: ({ email, admin, grants = {}, labels = {} }) =>
      api('').save(route(email), { admin, labels, tenants: admin ? existing?.tenants : byTenant(grants) }, existing),
  });
}

const remove = ({ email }) =>
  ask({
    title: `Remove ${email}?`,
    text: 'Their sessions end at once.',
    submit: 'Remove',
    danger: true,
    action: () => api('').delete(route(email)),
  });

export function People() {
  const rights = ({ admin, tenants }) =>
    admin ? 'Admin' : Object.entries(tenants).map(([tenant, scopes]) => html`<div>${tenant}: ${scopes.join(', ')}</div>`);
  const columns = [
    ['Email', ({ email }) => email, 'text'],
    ['May', (person) => html`${rights(person)}<small>${labelText(person.labels)}</small>`, 'text'],
    buttonColumn((person) => [
      ['Edit', () => editPerson(person)],
      ['Remove', () => remove(person)],
    ]),
  ];
  return html`<${Card} title="People" tools=${html`<button class="primary" onClick=${() => act(() => editPerson())}>Add a person</button>`}>
    <${PagedTable} load=${(page) => api('').get('/admin/people', page)} columns=${columns} rowKey=${({ email }) => email}
      empty="Nobody yet. People sign in through your OpenID Connect provider, once SLUICE_OIDC_ISSUER is set." />
  <//>`;
}
