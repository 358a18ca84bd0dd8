import { api } from '../api.js';
import { ago, clockOffset, count, span } from '../format.js';
import { html } from '../lib.js';
import { useLive } from '../live.js';
import { isAdmin } from '../session.js';
import { Chart } from '../ui/chart.js';
import { badge, Card, Figure, Heading, shown } from '../ui/parts.js';
import { Table, tenantColumn } from '../ui/table.js';
import { alarmColumns } from './alarms/alarms.js';
import { deviceLink } from './devices/devices.js';
import { isLagging } from './subscriptions.js';
import { groupColumns, listGroups } from './task-groups/task-groups.js';

const SHOWN = 6;
const total = ({ data }) => (data ? `${count(data.items.length)}${data.next ? '+' : ''}` : '–');

function Rate({ title, field, tone, rates }) {
  // A young installation's chart starts with its first traffic, not with a quarter of an hour of nothing.
  const trimmed = (rows) =>
    rows.slice(Math.min(Math.max(0, rows.findIndex((row) => row.itemsPerSecond + row.valuesPerSecond > 0) - 2), rows.length - 30));
  return html`<${Card} title=${title}>
    ${shown(rates, ({ items }) => html`<${Chart} rows=${trimmed(items)} series=${[{ field, label: title, tone, fill: true }]} />`)}
  <//>`;
}

function Health() {
  const servers = useLive(() => api().get('/admin/servers'));
  const nodes = useLive(() => api().get('/admin/nodes'));
  const state = (up) => badge(up ? 'up' : 'down');
  const columns = [
    ['Node', (node) => node.id],
    ['Status', (node) => badge(node.status)],
    ['Roles', (node) => node.roles.join(', ')],
    [
      'Owns',
      (node) =>
        Object.entries(node.leases)
          .map(([kind, held]) => `${kind} × ${held}`)
          .join(', ') || '–',
    ],
    ['Clock', (node) => clockOffset(node.clockOffsetMs)],
    ['Started', (node) => ago(node.startedAt)],
  ];
  return html`<${Card} title="Health" tools=${servers.data && html`PostgreSQL ${state(servers.data.postgres)} Redis ${state(servers.data.redis)} ${Math.abs(servers.data.redisClockOffsetMs) >= 1000 && clockOffset(servers.data.redisClockOffsetMs)}`}>
    ${shown(nodes, ({ items }) => html`<${Table} columns=${columns} rows=${items} empty="No node has reported yet." />`)}
  <//>`;
}

const Glance = ({ title, live, ...table }) =>
  html`<${Card} title=${title}>${shown(live, ({ items }) => html`<${Table} rows=${items.slice(0, SHOWN)} ...${table} />`)}<//>`;

export function Overview() {
  const rates = useLive(() => api().get('/throughput'));
  const groups = useLive(() => listGroups({ status: 'running' }));
  const queued = useLive(() => listGroups({ status: 'queued' }));
  const stuck = useLive(
    async () => ({ items: (await listGroups({ status: 'paused', limit: 1000 })).items.filter((group) => group.waitingReason) }),
    [],
    5000,
  );
  const alarms = useLive(() => api().get('/alarms', { state: 'active', sort: 'severity', limit: SHOWN }));
  const counts = useLive(() => api().get('/alarms/counts', { state: 'active' }));
  const offline = useLive(async () => {
    const pages = await Promise.all([{ status: 'offline' }, { noPoller: true }].map((filter) => api().get('/devices', filter)));
    return { items: pages.flatMap(({ items }) => items), next: pages.some(({ next }) => next) };
  });
  const lagging = useLive(async () => ({ items: (await api().items('/consumer-groups')).filter(isLagging) }), [], 5000);
  const now = rates.data?.items.at(-1);
  return html`<${Heading} title="Overview" />
    <div class="figures">
      <${Figure} label="Items/s" value=${count(now?.itemsPerSecond)} stale=${rates.stale} />
      <${Figure} label="Values/s" value=${count(now?.valuesPerSecond)} stale=${rates.stale} />
      <${Figure} label="Running groups" value=${total(groups)} stale=${groups.stale} note=${queued.data?.items.length > 0 && `${total(queued)} more queued`} href="#/task-groups" />
      <${Figure} label="Active alarms" value=${count(counts.data?.total)} stale=${counts.stale} href="#/alarms" alert=${counts.data?.total} />
      <${Figure} label="Offline devices" value=${total(offline)} stale=${offline.stale} href="#/devices" alert=${offline.data?.items.length} />
      <${Figure} label="Lagging consumers" value=${total(lagging)} stale=${lagging.stale} href="#/subscriptions" alert=${lagging.data?.items.length} />
    </div>
    <div class="pair">
      <${Rate} title="Items a second" field="itemsPerSecond" rates=${rates} />
      <${Rate} title="Values a second" field="valuesPerSecond" tone="second" rates=${rates} />
    </div>
    ${stuck.data?.items.length > 0 && html`<${Glance} title="Groups that paused themselves" live=${stuck} columns=${groupColumns()} />`}
    <${Glance} title="Running groups" live=${groups} columns=${groupColumns()} empty=${html`Nothing is running. <a href="#/task-groups">Submit a file</a> to start a group.`} />
    <${Glance} title="Active alarms" live=${alarms} columns=${alarmColumns()} empty="No alarm is active." />
    <div class="pair">
      <${Glance} title="Offline devices" live=${offline} empty="Every device answers."
        columns=${[['Device', deviceLink], tenantColumn(), ['Last error', (device) => device.lastError, 'text']]} />
      <${Glance} title="Lagging consumers" live=${lagging} empty="Every consumer group keeps up."
        columns=${[
          ['Group', (group) => html`<a href="#/subscriptions">${group.subscription} / ${group.name}</a>`],
          tenantColumn(),
          ['Backlog', (group) => count(group.backlog), 'number'],
          ['Oldest', (group) => span(group.oldestAgeMs), 'number'],
        ]} />
    </div>
    ${isAdmin() && html`<${Health} />`}`;
}
