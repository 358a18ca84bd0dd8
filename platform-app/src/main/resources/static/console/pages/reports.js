import { api, path } from '../api.js';
import { ago, plural, timeZone, words } from '../format.js';
import { html } from '../lib.js';
import { can } from '../session.js';
import { ask, confirmDelete } from '../ui/dialog.js';
import { identityFields, labelsField, pointsField } from '../ui/fields.js';
import { act } from '../ui/notices.js';
import { Card, Heading } from '../ui/parts.js';
import { buttonColumn, PagedTable, tenantColumn } from '../ui/table.js';
import { actionField } from './task-groups/submit-file.js';

const PERIODS = ['previous-month', 'previous-week', 'previous-day'];
const AGGREGATES = [
  ['increase', 'Use of a counter'],
  ['integral', 'Value × hours'],
  ['timeAvg', 'Average'],
  ['min', 'Lowest'],
  ['max', 'Highest'],
  ['last', 'Last reading'],
];

const route = (name) => path`/reports/${name}`;

async function editReport(listed) {
  const existing = listed && (await api(listed.tenant).get(route(listed.name)));
  const { points, labels, aggregates = ['increase'], bucket, during, formulas, ...others } = existing?.query ?? {};
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add a report',
    fields: [
      ...(await identityFields(existing)),
      { ...pointsField({ tenant: existing?.tenant, points: points ?? [] }), name: 'query.points' },
      { ...labelsField(labels), name: 'query.labels', hint: 'Only devices with these, also in the formulas.' },
      {
        name: 'query.formulas',
        label: 'Formulas',
        type: 'pairs',
        value: formulas,
        examples: ['common', 'point("main", "energy") - sum("flat-*", "energy")'],
      },
      { name: 'query.aggregates', label: 'Figures', type: 'checks', options: AGGREGATES, value: aggregates },
      { name: 'period', label: 'Covers', options: PERIODS.map((one) => [one, `The ${words(one)}`]), value: existing?.period },
      { name: 'query.bucket', label: 'A row for each', value: bucket, hint: 'Such as 1h or 1d. Leave it empty for one row.' },
      { name: 'query.during', label: 'Count only during', value: during, hint: 'Such as Mon-Fri 07:00-19:00.' },
      {
        name: 'cron',
        label: 'When',
        required: true,
        value: existing?.cron ?? '0 6 * * *',
        hint: 'Minute, hour, day, month, weekday. Each period is sent once.',
      },
      { name: 'timeZone', label: 'Time zone', required: true, value: existing?.timeZone ?? timeZone },
      { name: 'waitFor', label: 'Wait for a backlog up to', value: existing?.waitFor ?? '6h' },
      await actionField(existing?.action),
      {
        name: 'item',
        label: 'Recipient and other fields',
        type: 'pairs',
        typed: true,
        examples: ['to', 'owner@example.com'],
        value: existing?.item,
      },
    ],
    action: ({ tenant = existing?.tenant, name, query, ...body }) =>
      api(tenant).save(
        route(name),
        { ...body, query: { ...others, ...query, points: query.points.length ? query.points : undefined } },
        existing,
      ),
  });
}

const sendNow = ({ tenant, name, period }) =>
  ask({
    title: `Send ${name} now?`,
    text: `It covers the ${words(period)}.`,
    submit: 'Send',
    action: () => api(tenant).post(`${route(name)}/run`),
  });

export function Reports() {
  const lastRun = ({ runs: [run], warnings }) =>
    html`${run && ago(run.at)}${run?.doubts > 0 && html`<small class="wrong">${plural(run.doubts, 'doubt')}</small>`}
      ${warnings.map((warning) => html`<small class="wrong">${warning}</small>`)}`;
  const columns = [
    ['Report', ({ name, period, action }) => html`${name}<small>The ${words(period)}, through ${action}</small>`, 'text'],
    tenantColumn(),
    ['Next', ({ nextAt }) => ago(nextAt)],
    ['Last run', lastRun, 'text'],
    ['File', ({ tenant, name }) => html`<a href=${api(tenant).link(`${route(name)}/file`)} download>Download</a>`],
    buttonColumn((report) => [
      can('submit') && ['Send now', () => sendNow(report)],
      can('configure') && ['Edit', () => editReport(report)],
      can('configure') && ['Delete', () => confirmDelete(report.name, () => api(report.tenant).delete(route(report.name)))],
    ]),
  ];
  return html`<${Heading} title="Reports">${can('configure') && html`<button class="primary" onClick=${() => act(() => editReport())}>Add a report</button>`}<//>
    <${Card} title="By name">
      <${PagedTable} load=${(page) => api().get('/reports', page)} every=${10_000} columns=${columns} empty="No reports yet. A report sends the figures of each day, week or month by itself." />
    <//>`;
}
