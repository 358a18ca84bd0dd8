import { api, path } from '../api.js';
import { ago, count, literal } from '../format.js';
import { html, useState } from '../lib.js';
import { can, currentTenant } from '../session.js';
import { act, ask } from '../ui/dialog.js';
import { tenantField } from '../ui/fields.js';
import { Card, Choice, Heading, Search } from '../ui/parts.js';
import { PagedTable, Table, tenantColumn } from '../ui/table.js';
import { Requests } from './action-trial.js';
import { GroupStatus, Progress } from './group-progress.js';

export const listGroups = (parameters) => api().get(currentTenant() ? '/task-groups' : '/admin/task-groups', parameters);

const address = (group) => path`#/task-groups/${group.tenant}/${group.id}`;

export const groupColumns = () => [
  ['Group', (group) => html`<a href=${address(group)}>${group.name ?? group.id.slice(0, 13)}</a><small>${group.action}</small>`, 'text'],
  tenantColumn(),
  ['Status', (group) => html`<${GroupStatus} group=${group} />`],
  ['Progress', (group) => html`<${Progress} group=${group} />`, 'broad'],
  ['Submitted', (group) => ago(group.createdAt)],
];

async function submitFile() {
  const actions = currentTenant() ? await api().items('/actions') : [...(await api().items('/admin/actions')), { name: 'point-write' }];
  ask({
    title: 'Submit a file',
    fields: [
      await tenantField(),
      { name: 'action', label: 'Action', options: [...new Set(actions.map(({ name }) => name))], required: true },
      { name: 'name', label: 'Name' },
      { name: 'priority', label: 'Priority', options: ['low', 'normal', 'high'], value: 'normal' },
      { name: 'startAt', label: 'Start at', type: 'datetime-local' },
      { name: 'decimal', label: 'Decimal mark', options: ['', 'point', 'comma'], hint: 'For a CSV file whose numbers look like 1.250.' },
      { name: 'pauseAtFailures', label: 'Pause at failures', hint: 'A count of failed items, or a share such as 10%.' },
      { name: 'file', label: 'File', type: 'file', required: true, hint: 'CSV, TSV, NDJSON or a JSON array, gzipped or not.' },
    ],
    review: {
      label: 'Preview',
      async action({ tenant, file, action, decimal, pauseAtFailures }) {
        const { total, items, requests = [] } = await api(tenant).post('/task-groups/preview', file, { action, decimal, pauseAtFailures });
        return html`<p>The file has ${count(total)} items. It starts with:</p>
          <${Table} rows=${items.map((item) => ({ item }))} columns=${[['Item', ({ item }) => literal(item), 'code']]} />
          ${requests.length > 0 && html`<p>Its first requests:</p><${Requests} requests=${requests} />`}`;
      },
    },
    submit: 'Submit',
    async action({ tenant, file, ...parameters }) {
      location.hash = address(await api(tenant).post('/task-groups', file, parameters));
    },
  });
}

export function TaskGroups() {
  const [q, search] = useState('');
  const [action, setAction] = useState('');
  const [status, setStatus] = useState('');
  const statuses = [['', 'Any status'], 'running', 'queued', 'scheduled', 'paused', 'completed', 'cancelled'];
  const tools = html`<${Search} label="Search by name or id" set=${search} /><${Search} label="Action" set=${setAction} />
    <${Choice} label="Status" options=${statuses} value=${status} set=${setStatus} />`;
  const empty = q || status || action ? 'No group matches.' : 'No groups yet. Once an admin has added an action in Settings, submit a file here or POST it to /api/v1/task-groups.';
  return html`<${Heading} title="Task groups">${can('submit') && html`<button class="primary" onClick=${() => act(submitFile)}>Submit a file</button>`}<//>
    <${Card} title="Newest first" tools=${tools}>
      <${PagedTable} load=${listGroups} filter=${{ q, status, action }} columns=${groupColumns()} empty=${empty} />
    <//>`;
}
