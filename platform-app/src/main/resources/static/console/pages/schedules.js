import { api, path } from '../api.js';
import { ago, plural } from '../format.js';
import { html } from '../lib.js';
import { can } from '../session.js';
import { ask, confirmDelete } from '../ui/dialog.js';
import { identityFields } from '../ui/fields.js';
import { act } from '../ui/notices.js';
import { badge, Card, Heading } from '../ui/parts.js';
import { buttonColumn, PagedTable, Table, tenantColumn } from '../ui/table.js';
import { actionField, FILE_SETTINGS, groupAddress } from './submit-file.js';

const route = (name) => path`/schedules/${name}`;

function inZone(time, timeZone) {
  try {
    return new Date(time).toLocaleString(undefined, { timeZone, dateStyle: 'full', timeStyle: 'long' });
  } catch {
    // Java knows some names of zones that browsers don't.
    return time;
  }
}

async function itemsOf(client, file, parameters, kept) {
  if (file?.name) return (await client.post('/task-groups/preview', file, { ...parameters, all: true })).items;
  if (!kept) throw new Error('Choose a file of items.');
  return kept;
}

async function editSchedule(listed) {
  const existing = listed && (await api(listed.tenant).get(route(listed.name)));
  async function save({ tenant = existing?.tenant, name, file, charset, decimal, dateOrder, ...body }, dryRun) {
    const items = await itemsOf(api(tenant), file, { action: body.action, charset, decimal, dateOrder }, existing?.items);
    return api(tenant).save(route(name), { ...body, items }, existing, { dryRun });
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
      {
        name: 'file',
        label: 'File',
        type: 'file',
        required: !existing,
        hint: existing && `Leave it empty to keep the ${plural(existing.itemCount, 'item')}.`,
      },
      ...FILE_SETTINGS,
    ],
    review: {
      label: 'Show next times',
      async action(values) {
        const { itemCount, nextTimes, timeZone } = await save({ ...values, enabled: true }, true);
        return html`<p>It sends ${plural(itemCount, 'item')}${values.enabled ? '' : ', once it is enabled,'} at:</p>
          <ol>${nextTimes.map((time) => html`<li>${inZone(time, timeZone)}</li>`)}</ol>`;
      },
    },
    action: (values) => save(values).then(() => {}),
  });
}

const outcome = (schedule, run) =>
  run.taskGroupId
    ? html`<a href=${groupAddress({ tenant: schedule.tenant, id: run.taskGroupId })}>Started</a>`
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
