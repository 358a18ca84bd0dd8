import { api, path } from '../../../api.js';
import { ago } from '../../../format.js';
import { html } from '../../../lib.js';
import { ask } from '../../../ui/dialog.js';
import { buttonColumn, PagedTable } from '../../../ui/table.js';

const keysOf = (action) => path`/admin/actions/${action}/keys`;

const makeKey = (action) =>
  ask({
    title: `Make a key for the workers of ${action}`,
    text: "It takes this action's jobs, from every tenant, and can do nothing else.",
    fields: [{ name: 'name', label: 'Name of the key' }],
    submit: 'Make key',
    action: async (body) => {
      const { key } = await api().post(keysOf(action), body);
      return html`<p>Give your workers these settings. The key is shown only now.</p>
        <pre>${`SLUICE_URL=${location.origin} SLUICE_ACTION=${action} SLUICE_WORKER_KEY=${key}`}</pre>`;
    },
  });

const revokeKey = (action, key) =>
  ask({
    title: `Revoke ${key.name ?? 'this key'}?`,
    text: 'The jobs that its workers hold run again after their timeout.',
    submit: 'Revoke',
    danger: true,
    action: () => api().delete(`${keysOf(action)}/${key.id}`),
  });

export function showWorkers({ name: action }) {
  const workerColumns = [
    ['Worker', ({ name }) => name, 'text'],
    ['Last seen', ({ lastSeenAt }) => ago(lastSeenAt)],
  ];
  const keyColumns = [
    ['Key', ({ name }) => name ?? '–', 'text'],
    ['Made', ({ createdAt }) => ago(createdAt)],
    buttonColumn((key) => [['Revoke', () => revokeKey(action, key)]]),
  ];
  ask({
    title: `Workers of ${action}`,
    body: html`<${PagedTable} load=${(page) => api().get(path`/admin/actions/${action}/workers`, page)} columns=${workerColumns} empty="No worker has pulled lately." />
      <${PagedTable} load=${(page) => api().get(keysOf(action), page)} columns=${keyColumns} empty="No keys yet." />`,
    submit: 'Make a key',
    action: () => makeKey(action),
  });
}
