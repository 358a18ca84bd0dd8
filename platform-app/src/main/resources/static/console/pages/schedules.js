import { api, path } from '../api.js';
import { ago, count, plural } from '../format.js';
import { html } from '../lib.js';
import { can } from '../session.js';
import { ask, confirmDelete } from '../ui/dialog.js';
import { identityFields } from '../ui/fields.js';
import { act } from '../ui/notices.js';
import { badge, Card, Heading } from '../ui/parts.js';
import { buttonColumn, PagedTable, Table, tenantColumn } from '../ui/table.js';
import { filePreviewer, Preview } from './task-groups/item-file.js';
import { sourceFields } from './task-groups/source-fields.js';
import { actionField, groupAddress } from './task-groups/submit-file.js';

const route = (name) => path`/schedules/${name}`;

function inZone(time, timeZone) {
  try {
    return new Date(time).toLocaleString(undefined, { timeZone, dateStyle: 'full', timeStyle: 'long' });
  } catch {
    // Java knows some names of zones that browsers don't.
    return time;
  }
}

async function editSchedule(listed) {
  const existing = listed && (await api(listed.tenant).get(route(listed.name)));
  const previewFile = filePreviewer();
  const { fields: fromSource, paramsIn } = await sourceFields(existing, 'None: the items of a file');
  const save = ({ tenant, name, body }, dryRun) => api(tenant).save(route(name), body, existing, { dryRun });
  async function review(values, { offer, settle }) {
    const { tenant = existing?.tenant, name, file, action, cron, timeZone, expireAfter, priority, enabled, source } = values;
    const read = file?.name && (await previewFile({ ...values, tenant }, offer, { all: true })).preview;
    const content = source ? { source, params: paramsIn(values) } : { items: (read || existing).items };
    const body = { action, cron, timeZone, expireAfter, priority, enabled, ...content };
    const { itemCount, nextTimes } = await save({ tenant, name, body: { ...body, enabled: true } }, true);
    settle({ tenant, name, body });
    return html`<p>It sends ${source ? `what ${source} then gives` : plural(itemCount, 'item')}${enabled ? '' : ', once it is enabled,'} at:</p>
      <ol>${nextTimes.map((time) => html`<li>${inZone(time, timeZone)}</li>`)}</ol>
      ${read && html`<${Preview} ...${read} />`}`;
  }
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add a schedule',
    fields: [
      ...(await identityFields(existing)),
      await actionField(existing?.action),
      {
        name: 'cron',
        label: 'When',
        required: true,
        value: existing?.cron,
        hint: 'Minute, hour, day, month, weekday. 30 22 * * 1-5 is 22:30 from Monday to Friday.',
      },
      {
        name: 'timeZone',
        label: 'Time zone',
        required: true,
        value: existing?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
      },
      {
        name: 'expireAfter',
        label: 'Give up after',
        value: existing?.expireAfter ?? '1h',
        hint: 'No item is sent later than this after its time.',
      },
      { name: 'priority', label: 'Priority', options: ['low', 'normal', 'high'], value: existing?.priority ?? 'normal' },
      { name: 'enabled', label: 'Enabled', type: 'checkbox', value: existing?.enabled ?? true },
      ...fromSource,
      {
        name: 'file',
        label: 'File',
        type: 'file',
        required: !existing?.items,
        when: (form) => !form.source,
        hint: existing?.items && `Leave it empty to keep the ${plural(existing.itemCount, 'item')}.`,
      },
    ],
    review: { label: 'Show next times', action: review },
    action: (values) => save(values).then(() => {}),
  });
}

const outcome = (schedule, run) =>
  run.taskGroupId
    ? html`<a href=${groupAddress({ tenant: schedule.tenant, id: run.taskGroupId })}>${run.outcome ? badge(run.outcome.failed ? 'failed' : run.outcome.status) : 'Started'}</a>${run.outcome && html`<small>${count(run.outcome.succeeded)} of ${count(run.outcome.total)} succeeded</small>`}`
    : html`${badge('skipped')}<small>${run.reason}</small>`;

const showRuns = (schedule) =>
  ask({
    title: `Runs of ${schedule.name}`,
    body: html`<${Table} rows=${schedule.runs} empty="It has not run yet."
      columns=${[
        ['Time', (run) => inZone(run.at, schedule.timeZone), 'text'],
        ['Outcome', (run) => outcome(schedule, run), 'text'],
      ]} />`,
  });

const runNow = ({ tenant, name, itemCount }) =>
  ask({
    title: `Run ${name} now?`,
    text: `This sends its ${plural(itemCount, 'item')}.`,
    submit: 'Run',
    async action() {
      location.hash = groupAddress(await api(tenant).post(`${route(name)}/run`));
    },
  });

export function Schedules() {
  const columns = [
    ['Schedule', (schedule) => html`${schedule.name}<small>${plural(schedule.itemCount, 'item')} to ${schedule.action}</small>`, 'text'],
    tenantColumn(),
    ['When', (schedule) => html`${schedule.cron}<small>${schedule.timeZone}</small>`],
    [
      'Next',
      (schedule) => (schedule.nextAt ? ago(schedule.nextAt) : html`${badge('stopped')}<small>${schedule.stoppedBecause}</small>`),
      'text',
    ],
    [
      'Last run',
      (schedule) => schedule.runs.length > 0 && html`${outcome(schedule, schedule.runs[0])}<small>${ago(schedule.runs[0].at)}</small>`,
      'text',
    ],
    buttonColumn((schedule) => [
      ['Runs', () => showRuns(schedule)],
      can('submit') && ['Run now', () => runNow(schedule)],
      can('configure') && ['Edit', () => editSchedule(schedule)],
      can('configure') && ['Delete', () => confirmDelete(schedule.name, () => api(schedule.tenant).delete(route(schedule.name)))],
    ]),
  ];
  return html`<${Heading} title="Schedules">${can('configure') && html`<button class="primary" onClick=${() => act(editSchedule)}>Add a schedule</button>`}<//>
    <${Card} title="Oldest first">
      <${PagedTable} load=${(page) => api().get('/schedules', page)} columns=${columns} empty="No schedules yet. Add one to send the same items at set times." />
    <//>`;
}
