import { api, path } from '../api.js';
import { ago } from '../format.js';
import { html, useState } from '../lib.js';
import { currentTenant } from '../session.js';
import { ask, confirmDelete } from '../ui/dialog.js';
import { Card } from '../ui/parts.js';
import { buttonColumn, PagedTable } from '../ui/table.js';

const SCOPES = ['read', 'submit', 'ingest', 'consume', 'configure', 'control'];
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

const editTenant = (existing) =>
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add a tenant',
    fields: [
      { name: 'name', label: 'Name', required: true, fixed: Boolean(existing), value: existing?.name },
      { name: 'webhookSecret', label: 'Webhook secret', type: 'password', hint: existing?.hasWebhookSecret && 'Leave it blank to keep the present one.' },
      { name: 'webhookUrl', label: 'Webhook address', wide: true, value: existing?.webhookUrl },
    ],
    action: (body) => (existing ? api('').put(route(body.name), body) : api('').post('/admin/tenants', body)),
  });

function Keys({ tenant }) {
  const keys = `${route(tenant)}/keys`;
  const create = () =>
    ask({
      title: `Make a key for ${tenant}`,
      fields: [
        { name: 'name', label: 'What it is for', wide: true },
        { name: 'scopes', label: 'Scopes', type: 'checks', options: SCOPES, value: SCOPES.slice(0, -1), hint: 'control can write to equipment.' },
      ],
      submit: 'Make key',
      action: async (body) => html`<p>Copy it now. It is shown only once.</p><p class="secret">${(await api('').post(keys, body)).key}</p>`,
    });
  const revoke = (key) =>
    ask({ title: 'Revoke this key?', text: 'Programs and console sessions that use it stop working at once.', submit: 'Revoke', danger: true, action: () => api('').delete(`${keys}/${key.id}`) });
  const columns = [
    ['Key', (key) => html`${key.name ?? 'Unnamed'}<small>${key.id}</small>`, 'text'],
    ['Scopes', (key) => key.scopes.join(', ')],
    ['Made', (key) => ago(key.createdAt)],
    buttonColumn((key) => [['Revoke', () => revoke(key)]]),
  ];
  return html`<${Card} title="Keys of ${tenant}" tools=${html`<button onClick=${create}>Make a key</button>`}>
    <${PagedTable} load=${(page) => api('').get(keys, page)} columns=${columns} empty="No keys yet. Make one for each program that calls Sluice." />
  <//>`;
}

export function Tenants() {
  const [opened, open] = useState(currentTenant());
  const columns = [
    ['Tenant', (tenant) => tenant.name],
    ['Webhook', (tenant) => tenant.webhookUrl ?? '–', 'text'],
    ['Created', (tenant) => ago(tenant.createdAt)],
    buttonColumn((tenant) => [
      ['Keys', () => open(tenant.name)],
      ['Edit', () => editTenant(tenant)],
      ['Delete', () => confirmDelete(`${tenant.name} and its keys`, () => api('').delete(route(tenant.name)).then(() => open('')))],
      ['Erase', () => erase(tenant.name, () => open(''))],
    ]),
  ];
  return html`${opened && html`<${Keys} key=${opened} tenant=${opened} />`}
    <${Card} title="Tenants" tools=${html`<button class="primary" onClick=${() => editTenant()}>Add a tenant</button>`}>
      <${PagedTable} load=${(page) => api('').get('/admin/tenants', page)} columns=${columns} empty="No tenants yet. Add one: groups, devices and keys all belong to a tenant." />
    <//>`;
}
