import { api, path } from '../../../api.js';
import { ago, count } from '../../../format.js';
import { html } from '../../../lib.js';
import { ask, confirmDelete } from '../../../ui/dialog.js';
import { nameField, tenantNames } from '../../../ui/fields.js';
import { act } from '../../../ui/notices.js';
import { badge, Card } from '../../../ui/parts.js';
import { buttonColumn, PagedTable } from '../../../ui/table.js';
import { editAction, startFromRecipe } from './form.js';
import { tryAction } from './trial.js';
import { showWorkers } from './workers.js';

const actionRoute = (name) => path`/admin/actions/${name}`;
const resourceRoute = (key) => path`/admin/resources/${key}`;

export function Actions() {
  const columns = [
    ['Action', (action) => html`${action.name}<small>${action.url ?? action.type}</small>`, 'text'],
    ['Tenants', (action) => action.tenants.join(', '), 'text'],
    ['Resource', (action) => action.resourceKey],
    ['Timeout', (action) => action.timeout, 'number'],
    ['Attempts', (action) => action.maxAttempts, 'number'],
    ['Batch', (action) => action.batchSize, 'number'],
    buttonColumn((action) => [
      action.type === 'pull' ? ['Workers', () => showWorkers(action)] : ['Try', () => tryAction(action)],
      ['Edit', () => editAction(action)],
      ['Delete', () => confirmDelete(action.name, () => api().delete(actionRoute(action.name)))],
    ]),
  ];
  return html`<${Card} title="Actions" tools=${html`<button onClick=${() => act(startFromRecipe)}>Start from a recipe</button><button class="primary" onClick=${() => act(() => editAction())}>Add an action</button>`}>
    <${PagedTable} load=${(page) => api().get('/admin/actions', page)} columns=${columns} empty="No actions yet. Add one to say where tenants' items are sent." />
  <//>`;
}

const quotaFields = (prefix, suffix, quota, when) => [
  { name: `${prefix}quota.calls`, label: `Quota of requests${suffix}`, type: 'number', value: quota?.calls, when },
  { name: `${prefix}quota.per`, label: `Period of the quota${suffix}`, value: quota?.per, hint: 'Such as 1d.', when },
];

const quotaText = (quota) => quota && `${count(quota.calls)} in ${quota.per}`;

const limitsText = ({ ratePerSecond, maxConcurrency, quota }) =>
  [ratePerSecond && `${ratePerSecond} a second`, maxConcurrency && `${count(maxConcurrency)} at once`, quotaText(quota)]
    .filter(Boolean)
    .join(', ') || 'Apart, with no limit';

async function editTenantLimits({ resourceKey }, listed) {
  const route = (tenant) => resourceRoute(resourceKey) + path`/tenants/${tenant}`;
  const existing = listed && (await api().get(route(listed.tenant)));
  ask({
    title: `One tenant's limits for ${resourceKey}`,
    text: 'What is left blank is as for each tenant.',
    fields: [
      { name: 'tenant', label: 'Tenant', options: listed ? [listed.tenant] : await tenantNames(), required: true },
      { name: 'ratePerSecond', label: 'Requests a second', type: 'number', value: existing?.ratePerSecond },
      { name: 'maxConcurrency', label: 'Requests at once', type: 'number', value: existing?.maxConcurrency },
      ...quotaFields('', '', existing?.quota),
    ],
    action: ({ tenant, ...body }) => api().save(route(tenant), body, existing),
  });
}

function showTenantLimits(resource) {
  const route = `${resourceRoute(resource.resourceKey)}/tenants`;
  const columns = [
    ['Tenant', ({ tenant }) => tenant, 'text'],
    ['Limits', ({ limits }) => limitsText(limits), 'text'],
    buttonColumn((own) => [
      ['Edit', () => editTenantLimits(resource, own)],
      ['Remove', () => confirmDelete(`the limits of ${own.tenant}`, () => api().delete(route + path`/${own.tenant}`))],
    ]),
  ];
  ask({
    title: `Tenants with their own limits for ${resource.resourceKey}`,
    body: html`<${PagedTable} load=${(page) => api().get(route, page)} columns=${columns} rowKey=${({ tenant }) => tenant} empty="None yet." />`,
    submit: 'Add a tenant',
    action: () => editTenantLimits(resource),
  });
}

async function editLimits(listed) {
  const existing = listed && (await api().get(resourceRoute(listed.resourceKey)));
  const loaded = (await api().items('/admin/actions')).map(({ resourceKey }) => resourceKey);
  ask({
    title: existing ? `Limit ${existing.resourceKey}` : 'Add a limit',
    text: 'Limits count requests, and hold across all partitions and nodes.',
    fields: [
      {
        ...nameField(existing, 'resourceKey', 'Resource'),
        options: existing ? undefined : [...new Set([...loaded, 'point-write'])],
        hint: "An action's name, unless it names another.",
      },
      { name: 'ratePerSecond', label: 'Requests a second', type: 'number', value: existing?.ratePerSecond },
      { name: 'maxConcurrency', label: 'Requests at once', type: 'number', value: existing?.maxConcurrency },

      ...quotaFields('', '', existing?.quota),
      {
        name: 'apart',
        label: 'Each tenant apart',
        type: 'checkbox',
        value: Boolean(existing?.perTenant),
        hint: 'A pause that the target asks for then stops one tenant only.',
      },
      {
        name: 'perTenant.ratePerSecond',
        label: 'Requests a second for each tenant',
        type: 'number',
        value: existing?.perTenant?.ratePerSecond,
        when: (form) => form.apart,
      },
      {
        name: 'perTenant.maxConcurrency',
        label: 'Requests at once for each tenant',
        type: 'number',
        value: existing?.perTenant?.maxConcurrency,
        when: (form) => form.apart,
      },
      ...quotaFields('perTenant.', ' for each tenant', existing?.perTenant?.quota, (form) => form.apart),
    ],
    action: ({ resourceKey, apart, perTenant = {}, ...body }) =>
      api().save(resourceRoute(resourceKey), { ...body, perTenant: apart ? perTenant : null }, existing),
  });
}

/** A resource that an action loads stays in the list, with no limit. */
const removeLimits = ({ resourceKey, paused }) =>
  ask({
    title: `Remove the limits of ${resourceKey}?`,
    text: `Calls then go as fast as the target takes them${paused ? ', and its pause ends' : ''}.`,
    submit: 'Remove',
    danger: true,
    action: () =>
      api()
        .delete(resourceRoute(resourceKey))
        .catch((error) =>
          error.status === 409 ? api().put(resourceRoute(resourceKey), { ratePerSecond: null, paused: false }) : Promise.reject(error),
        ),
  });

function Pauses() {
  const release = ({ resourceKey, tenant }) =>
    ask({
      title: `Release ${resourceKey}?`,
      text: `Calls start again now, for ${tenant ?? 'every tenant'}, although the target asked to wait.`,
      submit: 'Release',
      action: () => api().post(`${resourceRoute(resourceKey)}/release`, undefined, { tenant }),
    });
  const columns = [
    ['Resource', (pause) => pause.resourceKey, 'text'],
    ['Stops', (pause) => pause.tenant ?? 'All tenants that are not apart', 'text'],
    ['Ends', (pause) => ago(pause.until)],
    buttonColumn((pause) => [['Release', () => release(pause)]]),
  ];
  return html`<${Card} title="Pauses">
    <${PagedTable} load=${(page) => api().get('/admin/pauses', page)} columns=${columns} empty="No target has asked for a pause." />
  <//>`;
}

export function Limits() {
  const columns = [
    ['Resource', (resource) => html`${resource.resourceKey} ${resource.paused && badge('paused')}`, 'text'],
    ['Requests a second', (resource) => resource.ratePerSecond ?? '–', 'number'],
    ['Requests at once', (resource) => count(resource.maxConcurrency), 'number'],
    ['Quota', ({ quota }) => quotaText(quota) ?? '–'],
    ['Each tenant', ({ perTenant }) => (perTenant ? limitsText(perTenant) : '–'), 'text'],
    buttonColumn((resource) => [
      [
        resource.paused ? 'Resume' : 'Pause',
        () => api().post(`${resourceRoute(resource.resourceKey)}/${resource.paused ? 'resume' : 'pause'}`),
      ],
      ['Edit', () => editLimits(resource)],
      ['Tenants', () => showTenantLimits(resource)],
      ['Remove', () => removeLimits(resource)],
    ]),
  ];
  return html`<${Card} title="Limits" tools=${html`<button class="primary" onClick=${() => act(() => editLimits())}>Add a limit</button>`}>
    <${PagedTable} load=${(page) => api().get('/admin/resources', page)} columns=${columns} rowKey=${(resource) => resource.resourceKey}
      empty="No limits yet. Add one to keep bulk work within what a target can take." />
  <//>
  <${Pauses} />`;
}
