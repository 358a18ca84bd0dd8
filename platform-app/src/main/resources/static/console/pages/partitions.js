import { kept } from '../address.js';
import { api } from '../api.js';
import { ago, count, plural } from '../format.js';
import { html } from '../lib.js';
import { useLive } from '../live.js';
import { session } from '../session.js';
import { Chart } from '../ui/chart.js';
import { ask } from '../ui/dialog.js';
import { act } from '../ui/notices.js';
import { Card, Heading, shown } from '../ui/parts.js';
import { buttonColumn, PagedTable, Table } from '../ui/table.js';

const SERIES = [
  { field: 'depth', label: 'Queue depth', fill: true },
  { field: 'workers', label: 'Workers (right)', tone: 'second', right: true },
];

const DECISION_COLUMNS = [
  ['When', (decision) => ago(decision.at)],
  ['Partition', (decision) => decision.partition, 'number'],
  ['Workers', (decision) => `${decision.from} → ${decision.to}`, 'number'],
  ['Reason', (decision) => decision.reason, 'text'],
];

async function change() {
  const now = await api().get('/admin/partitioning');
  ask({
    title: 'Change the partitioning',
    text: 'It applies at once. Running groups finish on the partition that they have.',
    fields: [
      { name: 'count', label: 'Partitions', type: 'number', required: true, value: now.count },
      { name: 'minWorkers', label: 'Fewest workers', type: 'number', required: true, value: now.minWorkers },
      { name: 'maxWorkers', label: 'Most workers', type: 'number', required: true, value: now.maxWorkers },
    ],
    action: (values) => api().save('/admin/partitioning', values, now),
  });
}

function Depth({ id, opened }) {
  const samples = useLive(() => api().items(`/admin/partitions/${id}/samples`), [id]);
  return html`<${Card} title="Partition ${id}: queue depth against workers" opened=${opened}>
    ${shown(samples, (rows) => html`<${Chart} rows=${rows} series=${SERIES} height=${220} />`)}
  <//>`;
}

export function Partitions() {
  const { data: settings } = useLive(() => api().get('/admin/partitioning'));
  const partitions = useLive(() => api().items('/admin/partitions'));
  const [chosen, choose] = kept('partition');
  const busiest = partitions.data?.toSorted((a, b) => b.workers - a.workers || b.inFlight - a.inFlight)[0];
  const number = (title, field) => [title, (partition) => (partition.reporting ? count(partition[field]) : 'unknown'), 'number'];
  const columns = [
    ['Partition', (partition) => partition.id],
    [
      'Owner',
      (partition) =>
        partition.owner ??
        html`<b class="wrong">${session.down.length ? 'None during the outage.' : 'None. Start a node with the worker role.'}</b>`,
    ],
    number('Workers', 'workers'),
    number('Ready', 'ready'),
    number('Delayed', 'delayed'),
    number('In flight', 'inFlight'),
    number('Depth per worker', 'perWorkerQueueDepth'),
    buttonColumn((partition) => [['Chart', () => choose(partition.id)]]),
  ];
  return html`<${Heading} title="Partitions" note=${settings && `${plural(settings.count, 'partition')}, each with ${settings.minWorkers} to ${settings.maxWorkers} workers`}>
      ${settings && html`<button class="primary" onClick=${() => act(change)}>Change partitioning</button>`}
    <//>
    <${Card} title="Queues">${shown(partitions, (rows) => html`<${Table} columns=${columns} rows=${rows} />`)}<//>
    ${busiest && html`<${Depth} id=${chosen || busiest.id} opened=${chosen} />`}
    <${Card} title="Scaling decisions">
      <${PagedTable} load=${(page) => api().get('/admin/scaling-decisions', page)} limit=${20} columns=${DECISION_COLUMNS}
        empty="No pool has been resized. One grows when its queue stays deep." />
    <//>`;
}
