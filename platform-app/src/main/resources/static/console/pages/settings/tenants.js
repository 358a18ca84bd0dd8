import { kept } from '../../address.js';
import { api, path } from '../../api.js';
import { ago, labelText } from '../../format.js';
import { html } from '../../lib.js';
import { currentTenant } from '../../session.js';
import { ask, confirmDelete } from '../../ui/dialog.js';
import { labelsField, nameField } from '../../ui/fields.js';
import { Card } from '../../ui/parts.js';
import { buttonColumn, PagedTable } from '../../ui/table.js';

export const SCOPES = ['read', 'submit', 'ingest', 'consume', 'acknowledge', 'configure', 'control'];
const route = (name) => path`/admin/tenants/${name}`;

const erase = (name, done) =>
  ask({
    title: `Erase ${name}?`,
    text: 'This removes the tenant with all its task groups, schedules, devices, history and alarms. It cannot be undone.',
    fields: [{ name: 'typed', label: "Type the tenant's name", required: true }],
    submit: 'Erase',
    danger: true,
    async action({ typed }) {
      if (typed !== name) throw new Error(`Type ${name} to erase it.`);
      await api('').delete(route(name), { erase: true });
      done();
    },
  });

async function editTenant(listed) {
  const existing = listed && (await api('').get(route(listed.name)));
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add a tenant',
    fields: [
      nameField(existing),
      { name: 'webhookSecret', label: 'Webhook secret', type: 'password', stored: existing?.hasWebhookSecret },
      { name: 'webhookUrl', label: 'Webhook address', wide: true, value: existing?.webhookUrl },
    ],
    action: (body) => (existing ? api('').save(route(body.name), body, existing) : api('').post('/admin/tenants', body)),
  });
}

const remove = (name, done) =>
  confirmDelete(`${name} and its keys`, () =>
    api('')
      .delete(route(name))
      .then(done, (error) => {
        throw new Error(error.message.replace('pass erase=true', 'go back and press Erase'));
      }),
  );

function Keys({ tenant }) {
  const keys = `${route(tenant)}/keys`;
  const create = () =>
    ask({
      title: `Make a key for ${tenant}`,
      fields: [
        { name: 'name', label: 'What it is for', wide: true },
        {
          name: 'scopes',
          label: 'Scopes',
          type: 'checks',
          options: SCOPES,
          value: SCOPES.slice(0, -1),
          hint: 'control can write to equipment.',
        },
        {
          ...labelsField(),
          label: 'Limited to labels',
          hint: 'It then sees only those devices. That goes only with read and acknowledge.',
        },
      ],
      submit: 'Make key',
      action: async (body) => html`<p>Copy it now. It is shown only once.</p><p class="secret">${(await api('').post(keys, body)).key}</p>`,
    });
  const revoke = (key) =>
    ask({
      title: 'Revoke this key?',
      text: 'Programs and console sessions that use it stop working at once.',
      submit: 'Revoke',
      danger: true,
      action: () => api('').delete(`${keys}/${key.id}`),
    });
  const columns = [
    ['Key', (key) => html`${key.name ?? 'Unnamed'}<small>${key.id}</small>`, 'text'],
    ['Scopes', (key) => html`${key.scopes.join(', ')}<small>${labelText(key.labels)}</small>`],
    ['Made', (key) => ago(key.createdAt)],
    buttonColumn((key) => [['Revoke', () => revoke(key)]]),
  ];
  return html`<${Card} title="Keys of ${tenant}" opened=${tenant} tools=${html`<button onClick=${create}>Make a key</button>`}>
    <${PagedTable} load=${(page) => api('').get(keys, page)} columns=${columns} empty="No keys yet. Make one for each program that calls Sluice." />
  <//>`;
}

export function Tenants() {
  const [opened, open] = kept('opened', currentTenant());
  const columns = [
    ['Tenant', (tenant) => tenant.name],
    ['Webhook', (tenant) => tenant.webhookUrl ?? '–', 'text'],
    ['Created', (tenant) => ago(tenant.createdAt)],
    buttonColumn((tenant) => [
      ['Keys', () => open(tenant.name)],
      ['Edit', () => editTenant(tenant)],
      ['Delete', () => remove(tenant.name, () => open(''))],
      ['Erase', () => erase(tenant.name, () => open(''))],
    ]),
  ];
  return html`${opened && html`<${Keys} key=${opened} tenant=${opened} />`}
    <${Card} title="Tenants" tools=${html`<button class="primary" onClick=${() => editTenant()}>Add a tenant</button>`}>
      <${PagedTable} load=${(page) => api('').get('/admin/tenants', page)} columns=${columns} empty="No tenants yet. Add one: groups, devices and keys all belong to a tenant." />
    <//>`;
}
