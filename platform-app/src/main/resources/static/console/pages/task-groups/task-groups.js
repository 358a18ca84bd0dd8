import { kept } from '../../address.js';
import { api } from '../../api.js';
import { ago } from '../../format.js';
import { html } from '../../lib.js';
import { can, currentTenant } from '../../session.js';
import { act } from '../../ui/notices.js';
import { Card, Choice, Heading, Search } from '../../ui/parts.js';
import { PagedTable, tenantColumn } from '../../ui/table.js';
import { GroupStatus, Progress } from './group-progress.js';
import { groupAddress, submitFile } from './submit-file.js';
import { submitFromSource } from './submit-source.js';

export const listGroups = (parameters) => api().get(currentTenant() ? '/task-groups' : '/admin/task-groups', parameters);

export const groupColumns = () => [
  [
    'Group',
    (group) => html`<a href=${groupAddress(group)}>${group.name ?? group.id.slice(0, 13)}</a><small>${group.action}</small>`,
    'text',
  ],
  tenantColumn(),
  ['Status', (group) => html`<${GroupStatus} group=${group} />`],
  ['Progress', (group) => html`<${Progress} group=${group} />`, 'broad'],
  ['Submitted', (group) => ago(group.createdAt)],
];

export function TaskGroups() {
  const [q, search] = kept('q');
  const [action, setAction] = kept('action');
  const [status, setStatus] = kept('status');
  const statuses = [['', 'Any status'], 'running', 'queued', 'scheduled', 'paused', 'completed', 'cancelled'];
  const tools = html`<${Search} label="Search by name or id" value=${q} set=${search} /><${Search} label="Action" value=${action} set=${setAction} />
    <${Choice} label="Status" options=${statuses} value=${status} set=${setStatus} />`;
  const empty =
    q || status || action
      ? 'No group matches.'
      : 'No groups yet. Once an admin has added an action in Settings, submit a file here or POST it to /api/v1/task-groups.';
  return html`<${Heading} title="Task groups">${can('submit') && html`<button onClick=${() => act(submitFromSource)}>Submit from a source</button><button class="primary" onClick=${() => act(submitFile)}>Submit a file</button>`}<//>
    <${Card} title="Newest first" tools=${tools}>
      <${PagedTable} load=${listGroups} filter=${{ q, status, action }} columns=${groupColumns()} empty=${empty} />
    <//>`;
}
