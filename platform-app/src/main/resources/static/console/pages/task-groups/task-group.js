import { api, path } from '../../api.js';
import { ago, count, plural, span } from '../../format.js';
import { html } from '../../lib.js';
import { useLive } from '../../live.js';
import { can } from '../../session.js';
import { ask, confirmDelete } from '../../ui/dialog.js';
import { act } from '../../ui/notices.js';
import { badge, Card, Deliberate, Figure, Heading, shown } from '../../ui/parts.js';
import { PagedTable, Table } from '../../ui/table.js';
import { GroupStatus, Progress } from './group-progress.js';
import { ItemSearch } from './item-search.js';

const FAILURE_COLUMNS = [
  ['Code', (cause) => cause.errorCode, 'code'],
  [
    'Error',
    ({ error, response }) => html`${error}<small>${typeof response === 'string' ? response : response && JSON.stringify(response)}</small>`,
    'text',
  ],
  ['Items', (cause) => count(cause.count), 'number'],
  ['First line', (cause) => cause.firstLine ?? '–', 'number'],
];

/** Failures that another attempt can't mend. */
const FINAL = ['invalid', 'duplicate', 'expired', 'superseded'];

const STEP_COLUMNS = [
  ['Step', (step) => step.name],
  ['Status', (step) => badge(step.status)],
  ['Read', (step) => count(step.readCount), 'number'],
  ['Written', (step) => count(step.writeCount), 'number'],
  ['Failed', (step) => count(step.failedCount), 'number'],
  [
    'Took',
    ({ startedAt, endedAt }) => (startedAt ? span((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt)) : '–'),
    'number',
  ],
  ['Exit', (step) => html`${step.exitCode}<small>${step.exitMessage}</small>`, 'text'],
];

const editGroup = (group, patch) =>
  ask({
    title: 'Edit this group',
    fields: [
      { name: 'name', label: 'Name', value: group.name },
      !group.finishedAt && { name: 'priority', label: 'Priority', options: ['low', 'normal', 'high'], value: group.priority },
      !group.finishedAt &&
        !group.startedAt && {
          name: 'startAt',
          label: 'Move its start to',
          type: 'datetime-local',
          future: 'To send at once, use Start now.',
        },
    ],
    action: ({ name = null, ...rest }) =>
      patch(Object.fromEntries(Object.entries({ name, ...rest }).filter(([field, value]) => value !== group[field]))),
  });

function Controls({ group, client, route }) {
  const send = (command) => client.post(`${route}/${command}`);
  const patch = (edit) => client.patch(route, edit);
  const startNow = () => ask({ title: 'Start this group now?', submit: 'Start', action: () => patch({ startAt: null }) });
  const erase = () =>
    confirmDelete('this group, with its items and results', () => client.delete(route).then(() => (location.hash = '#/task-groups')));
  const open = !group.finishedAt;
  const causes = useLive(
    async () => (!open && group.failed > 0 ? (await client.get(`${route}/failures`)).items : []),
    [open, group.round],
    60_000,
  ).data;
  const hasExpired = Date.parse(group.expiresAt) < Date.now();
  const mayRetry = !open && !hasExpired && causes?.some(({ errorCode }) => !FINAL.includes(errorCode));
  const cancel = () =>
    ask({
      title: 'Cancel this group?',
      text: `Its ${plural(group.pending, 'pending item')} will not be sent. Calls in flight finish.`,
      submit: 'Cancel group',
      danger: true,
      action: () => send('cancel'),
    });
  const close = () =>
    ask({
      title: 'Close this group?',
      text: 'It takes no more items, and ends when those that it has are done.',
      submit: 'Close group',
      action: () => send('close'),
    });
  const button = (text, command) => html`<${Deliberate} key=${text} onClick=${() => act(() => send(command))}>${text}<//>`;
  return html`${
    open &&
    group.status !== 'cancelled' && [
      group.status === 'paused' ? button('Resume', 'resume') : button('Pause', 'pause'),
      group.open && !group.source && !group.after && html`<button key="close" onClick=${close}>Close</button>`,
      html`<button key="cancel" onClick=${cancel}>Cancel</button>`,
    ]
  }${mayRetry && button('Retry failed', 'retry-failed')}
    ${group.status === 'scheduled' && html`<button onClick=${startNow}>Start now</button>`}
    <button onClick=${() => editGroup(group, patch)}>Edit</button>
    ${!open && html`<button onClick=${erase}>Delete</button>`}`;
}

function Terms({ group: { window: hours, timeZone, expiresAt, uniqueBy, finishedAt } }) {
  return [
    hours && `Sends only ${hours}, ${timeZone} time`,
    expiresAt && !finishedAt && html`What has not succeeded expires ${ago(expiresAt)}`,
    uniqueBy && `Sends once for each ${uniqueBy}`,
  ].map((term) => term && html`<small>${term}</small>`);
}

function Executions({ load }) {
  const executions = useLive(load);
  const show = ({ id, status, exitCode, startedAt, steps, slices }) =>
    html`<h3>Execution ${id} ${badge(exitCode === 'CANCELLED' ? exitCode : status)} <span class="muted">started ${ago(startedAt)}</span></h3>
      <${Table} columns=${STEP_COLUMNS} rows=${steps} empty="No step has started." />
      ${
        slices.length > 0 &&
        html`<details>
        <summary>${plural(slices.length, 'slice')}</summary>
        <${Table} columns=${STEP_COLUMNS} rows=${slices} />
      </details>`
      }`;
  return shown(executions, ({ items }) =>
    items.length ? items.map(show) : html`<p class="empty">No worker has started this group yet.</p>`,
  );
}

export function TaskGroup({ at: [tenant, id] }) {
  const route = path`/task-groups/${id}`;
  const client = api(tenant);
  const download = (text, format, status, layout) =>
    html`<a class="button" href=${client.link(`${route}/results`, { format, status, layout })} download="${status ?? 'results'}-${id}.${format}">${text}</a>`;
  return shown(
    useLive(() => client.get(route), [], 1000),
    (group) =>
      html`<${Heading} title=${group.name ?? group.id} back=${['#/task-groups', 'Task groups']}
        note=${`${group.tenant} · ${group.action} · ${group.priority} priority · partition ${group.partition} · round ${group.round} · ${group.id}`}>
        ${can('submit') && html`<${Controls} group=${group} client=${client} route=${route} />`}
      <//>
      <div class="figures">
        ${['Succeeded', 'Failed', 'Cancelled', 'Pending'].map((label) => html`<${Figure} label=${label} value=${count(group[label.toLowerCase()])} alert=${label === 'Failed' && group.failed} />`)}
        <${Figure} label=${group.finishedAt ? 'Finished' : 'Submitted'} value=${ago(group.finishedAt ?? group.createdAt)} />
      </div>
      <${Card} title="Progress" tools=${html`${download('Results as .xlsx', 'xlsx', undefined, 'source')}${download('Results as CSV', 'csv', undefined, 'source')}${download('Results as NDJSON', 'ndjson')}`}>
        <div class="padded"><p><${GroupStatus} group=${group} /></p><${Progress} group=${group} /><${Terms} group=${group} /></div>
      <//>
      <${Card} title="Failures by cause" tools=${group.failed > 0 && html`${download('Failed rows as .xlsx', 'xlsx', 'failed', 'source')}${download('Failed rows as CSV', 'csv', 'failed', 'source')}`}>
        <${PagedTable} load=${(page) => client.get(`${route}/failures`, { ...page, withLines: true })} columns=${FAILURE_COLUMNS} empty="No item has failed." />
      <//>
      <${ItemSearch} search=${(parameters) => client.get(`${route}/results`, parameters)} />
      <${Card} title="Spring Batch executions"><${Executions} load=${() => client.get(`${route}/executions`)} /><//>`,
  );
}
