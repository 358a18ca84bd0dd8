import { api, path } from '../../api.js';
import { count } from '../../format.js';
import { html } from '../../lib.js';
import { isAdmin } from '../../session.js';
import { ask } from '../../ui/dialog.js';
import { Card } from '../../ui/parts.js';
import { buttonColumn, PagedTable, tenantColumn } from '../../ui/table.js';

/** Each is [field, label, how many of the API's units make one here]. */
const QUOTAS = [
  ['points', 'Points', 1],
  ['redisBytes', 'Redis (MB)', 2 ** 20],
  ['openUploads', 'Open uploads', 1],
  ['valuesPerSecond', 'Pushed values a second', 1],
  ['pendingItems', 'Pending items', 1],
];

async function editQuotas(usage) {
  const route = path`/admin/tenants/${usage.tenant}/quotas`;
  const set = await api('').get(route);
  const field = ([name, label, unit]) =>
    set[name] == null
      ? { name, label, type: 'number', hint: `The default is ${count(usage[name].limit / unit)}.` }
      : { name, label, type: 'number', value: set[name] / unit };
  ask({
    title: `Quotas of ${usage.tenant}`,
    text: 'A blank one has its default. A tenant that is over a quota keeps what it has.',
    fields: QUOTAS.map(field),
    action: (typed) =>
      api('').save(
        route,
        Object.fromEntries(QUOTAS.filter(([name]) => name in typed).map(([name, , unit]) => [name, Math.round(typed[name] * unit)])),
        set,
      ),
  });
}

function use({ used, limit }, unit) {
  const text = `${count(used / unit)} of ${count(limit / unit)}`;
  return used >= limit ? html`<span class="badge bad">${text}</span>` : text;
}

export function Usage() {
  const columns = [
    tenantColumn(),
    ...QUOTAS.map(([name, label, unit]) => [label, (usage) => use(usage[name], unit), 'number']),
    isAdmin() && buttonColumn((usage) => [['Set quotas', () => editQuotas(usage)]]),
  ];
  return html`<${Card} title="Usage and quotas">
    <${PagedTable} load=${(page) => api().get('/usage', page)} columns=${columns} rowKey=${(usage) => usage.tenant} empty="No tenants yet." />
  <//>`;
}
