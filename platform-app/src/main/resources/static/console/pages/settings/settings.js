import { kept } from '../../address.js';
import { api } from '../../api.js';
import { ago, who } from '../../format.js';
import { html } from '../../lib.js';
import { can, currentTenant, isAdmin } from '../../session.js';
import { ask } from '../../ui/dialog.js';
import { badge, Card, Heading, Search } from '../../ui/parts.js';
import { buttonColumn, PagedTable, Table, tenantColumn } from '../../ui/table.js';
import { Actions, Limits } from './actions/actions.js';
import { Credentials } from './credentials.js';
import { People } from './people.js';
import { Sources } from './sources.js';
import { Tenants } from './tenants.js';
import { Usage } from './usage.js';

function detailLines({ changes = {}, ...rest }) {
  const change = (sides) =>
    ['from', 'to']
      .filter((side) => side in sides)
      .map((side) => `${side} ${JSON.stringify(sides[side])}`)
      .join(' ') + (sides.differsInHiddenPart ? ', which differ in a part that is not logged' : '');
  return [
    ...Object.entries(changes).map(([field, sides]) => `${field}: ${change(sides)}`),
    ...Object.entries(rest).map(([field, value]) => `${field}: ${JSON.stringify(value)}`),
  ];
}

function Audit() {
  const [q, search] = kept('q');
  const columns = [
    ['When', (entry) => ago(entry.at)],
    ['Who', (entry) => who(entry.actor, entry.keyName), 'text'],
    tenantColumn(),
    ['Action', (entry) => entry.action, 'code'],
    ['Target', (entry) => entry.target, 'text'],
    ['Detail', (entry) => html`${detailLines(entry.detail).map((line) => html`<div>${line}</div>`)}`, 'code'],
  ];
  return html`<${Card} title="Audit log" tools=${html`<${Search} label="Search the log" value=${q} set=${search} />`}>
    <${PagedTable} load=${(page) => api().get('/admin/audit', page)} filter=${{ q, tenant: currentTenant() }} columns=${columns} empty="No entry matches." />
  <//>`;
}

const openDelivery = ({ type, id, body, attempts }) =>
  ask({
    title: type,
    text: `Its webhook-id is ${id}.`,
    body: html`<div class="outcome">
      <pre>${JSON.stringify(body, null, 2)}</pre>
      <${Table} rows=${attempts} columns=${[
        ['Tried', ({ at }) => ago(at)],
        ['Gave', ({ status, error }) => [status, error].filter(Boolean).join(' '), 'text'],
      ]} empty="Not tried yet." />
    </div>`,
  });

function Webhooks() {
  const last = ({ attempts }) =>
    attempts.length > 0 && `${attempts.length} so far; the last gave ${attempts.at(-1).status ?? attempts.at(-1).error}`;
  const columns = [
    ['Event', (delivery) => delivery.type],
    tenantColumn(),
    ['Status', (delivery) => badge(delivery.status)],
    ['Created', (delivery) => ago(delivery.createdAt)],
    ['Attempts', last, 'text'],
    ['Next try', (delivery) => ago(delivery.nextAttemptAt)],
    buttonColumn((delivery) => [
      ['Open', () => openDelivery(delivery)],
      can('configure') && ['Replay', () => api(delivery.tenant).post(`/webhook-deliveries/${delivery.id}/replay`)],
    ]),
  ];
  return html`<${Card} title="Webhook deliveries">
    <${PagedTable} load=${(page) => api().get('/webhook-deliveries', page)} columns=${columns}
      empty="Nothing has been sent. Once an admin gives a tenant a webhook, it hears of finished groups and of alarms." />
  <//>`;
}

const TABS = [
  { at: 'tenants', title: 'Tenants and keys', Tab: Tenants, admin: true },
  { at: 'people', title: 'People', Tab: People, admin: true },
  { at: 'actions', title: 'Actions', Tab: Actions, admin: true },
  { at: 'sources', title: 'Sources', Tab: Sources, admin: true },
  { at: 'limits', title: 'Limits', Tab: Limits, admin: true },
  { at: 'webhooks', title: 'Webhooks', Tab: Webhooks },
  { at: 'credentials', title: 'Credentials', Tab: Credentials },
  { at: 'usage', title: 'Usage', Tab: Usage },
  { at: 'audit', title: 'Audit log', Tab: Audit, admin: true },
];

export function Settings({ at }) {
  const tabs = TABS.filter(({ admin }) => !admin || isAdmin());
  const tab = tabs.find((one) => one.at === at[0]) ?? tabs[0];
  return html`<${Heading} title="Settings" />
    <nav class="tabs" aria-label="Settings">${tabs.map((one) => html`<a href="#/settings/${one.at}" aria-current=${one === tab ? 'page' : null}>${one.title}</a>`)}</nav>
    <${tab.Tab} />`;
}
