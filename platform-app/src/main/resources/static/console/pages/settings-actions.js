import { api, path } from '../api.js';
import { count } from '../format.js';
import { html } from '../lib.js';
import { ask, confirmDelete } from '../ui/dialog.js';
import { badge, Card } from '../ui/parts.js';
import { buttonColumn, PagedTable } from '../ui/table.js';

const actionRoute = (name) => path`/admin/actions/${name}`;
const resourceRoute = (key) => path`/admin/resources/${key}`;

function editAction(existing) {
  const field = (name, label, more) => ({ name, label, value: existing?.[name], ...more });
  const kept = existing && 'Leave it blank to keep what is set.';
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add an action',
    fields: [
      field('name', 'Name', { required: true, fixed: Boolean(existing) }),
      field('tenants', 'Tenants', { type: 'list', required: true, hint: 'Separated by commas; * for all.' }),
      field('url', 'Address', { wide: true }),
      { name: 'secret', label: 'Signing secret', type: 'password', hint: kept },
      field('timeout', 'Timeout', { hint: 'Such as 30s.' }),
      field('maxAttempts', 'Most attempts', { type: 'number' }),
      field('batchSize', 'Batch size', { type: 'number' }),
      field('resourceKey', 'Resource', { hint: 'Actions with one resource share its limits.' }),
      field('type', 'Type', { required: true, value: existing?.type ?? 'http' }),
      field('headers', 'Headers', { type: 'json', hint: existing && 'A hidden value is kept.' }),
      field('itemSchema', 'Item schema', { type: 'json' }),
      field('settings', 'Settings of a type other than http', { type: 'json' }),
    ],
    action: ({ name, ...body }) => api().put(actionRoute(name), body),
  });
}

export function Actions() {
  const columns = [
    ['Action', (action) => html`${action.name}<small>${action.url ?? action.type}</small>`, 'text'],
    ['Tenants', (action) => action.tenants.join(', '), 'text'],
    ['Resource', (action) => action.resourceKey],
    ['Timeout', (action) => action.timeout, 'number'],
    ['Attempts', (action) => action.maxAttempts, 'number'],
    ['Batch', (action) => action.batchSize, 'number'],
    buttonColumn((action) => [['Edit', () => editAction(action)], ['Delete', () => confirmDelete(action.name, () => api().delete(actionRoute(action.name)))]]),
  ];
  return html`<${Card} title="Actions" tools=${html`<button class="primary" onClick=${() => editAction()}>Add an action</button>`}>
    <${PagedTable} load=${(page) => api().get('/admin/actions', page)} columns=${columns} empty="No actions yet. Add one to say where tenants' items are sent." />
  <//>`;
}

const editLimits = (existing) =>
  ask({
    title: existing ? `Limit ${existing.resourceKey}` : 'Add a limit',
    text: 'Limits count requests, and hold across all partitions and nodes.',
    fields: [
      { name: 'resourceKey', label: 'Resource', required: true, fixed: Boolean(existing), value: existing?.resourceKey, hint: "An action's name, unless it names another." },
      { name: 'ratePerSecond', label: 'Requests a second', type: 'number', value: existing?.ratePerSecond },
      { name: 'maxConcurrency', label: 'Requests at once', type: 'number', value: existing?.maxConcurrency },
      { name: 'paused', label: 'Paused', type: 'checkbox', value: existing?.paused },
    ],
    action: ({ resourceKey, ...body }) => api().put(resourceRoute(resourceKey), body),
  });

export function Limits() {
  const columns = [
    ['Resource', (resource) => html`${resource.resourceKey} ${resource.paused && badge('paused')}`, 'text'],
    ['Requests a second', (resource) => resource.ratePerSecond ?? '–', 'number'],
    ['Requests at once', (resource) => count(resource.maxConcurrency), 'number'],
    buttonColumn((resource) => [
      ['Edit', () => editLimits(resource)],
      ['Delete', () => confirmDelete(`the limits of ${resource.resourceKey}`, () => api().delete(resourceRoute(resource.resourceKey)))],
    ]),
  ];
  return html`<${Card} title="Limits" tools=${html`<button class="primary" onClick=${() => editLimits()}>Add a limit</button>`}>
    <${PagedTable} load=${(page) => api().get('/admin/resources', page)} columns=${columns} rowKey=${(resource) => resource.resourceKey}
      empty="No limits yet. Add one to keep bulk work within what a target can take." />
  <//>`;
}
