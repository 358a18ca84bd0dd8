import { keep, parameters } from '../../address.js';
import { api, path } from '../../api.js';
import { ago, count, literal, plural, who } from '../../format.js';
import { html, useState } from '../../lib.js';
import { useLive } from '../../live.js';
import { can, isLimited } from '../../session.js';
import { ask } from '../../ui/dialog.js';
import { act } from '../../ui/notices.js';
import { badge, Card, Choice, Heading, Search } from '../../ui/parts.js';
import { buttonColumn, PagedTable, tenantColumn } from '../../ui/table.js';
import { LabelChoice } from '../devices/labels.js';
import { editRule, Rules, SEVERITIES } from './rules.js';

const NOTE = { name: 'note', label: 'Note', wide: true };
const placeOf = ({ device, point }) => (point == null ? device : `${device} / ${point}`);
const valueOf = ({ value, valueText, unit }) => valueText ?? [literal(value), value != null && unit].filter(Boolean).join(' ');

const isShelved = (alarm) => Date.parse(alarm.shelvedUntil) > Date.now();

const showHeld = (cause) =>
  ask({
    title: `Held back by ${cause.rule} on ${cause.device}`,
    text: 'Nobody is told of these, unless they outlast their cause.',
    body: html`<${PagedTable} load=${(page) => api(cause.tenant).get('/alarms', page)} filter=${{ heldBy: cause.id }} limit=${10} columns=${alarmColumns()} />`,
  });

export const alarmColumns = () => [
  ['Severity', (alarm) => badge(alarm.severity)],
  [
    'Rule',
    (alarm) =>
      html`${alarm.rule}${alarm.late && html` ${badge('late')}`}<small>${alarm.message}</small>${alarm.notifyError && html`<small class="wrong">Its message was not delivered: ${alarm.notifyError}</small>`}`,
    'text',
  ],
  tenantColumn(),
  [
    'Point',
    (alarm) =>
      html`${alarm.site ? `Site ${alarm.site}` : html`<a href=${path`#/devices/${alarm.tenant}/${alarm.device}`}>${alarm.device}</a>`}${alarm.point != null && ` / ${alarm.point}`}
      ${alarm.holdsBack && html`<small><button type="button" class="link" onClick=${() => showHeld(alarm)}>Holds back ${plural(alarm.holdsBack.count, 'alarm')}</button></small>`}`,
    'text',
  ],
  ['Value', valueOf, 'text'],
  ['Raised', (alarm) => ago(alarm.raisedAt)],
];

function handlingColumns() {
  const send = (alarm, command, body) => api(alarm.tenant).post(`/alarms/${alarm.id}/${command}`, body);
  const acknowledge = (alarm) =>
    ask({ title: `Acknowledge ${alarm.rule}`, fields: [NOTE], submit: 'Acknowledge', action: (body) => send(alarm, 'acknowledge', body) });
  const shelve = (alarm) =>
    ask({
      title: `Shelve ${alarm.rule}`,
      text: `This silences the rule on ${placeOf(alarm)} for a while.`,
      fields: [{ name: 'for', label: 'For', value: '1h', required: true, hint: 'Such as 30m, 8h or 7d.' }],
      submit: 'Shelve',
      action: (body) => send(alarm, 'shelve', body),
    });
  const handling = (alarm) =>
    html`${alarm.acknowledgedAt && html`Acknowledged ${ago(alarm.acknowledgedAt)}${alarm.acknowledgedBy && html` by ${who(alarm.acknowledgedBy, alarm.acknowledgedKeyName)}`}`}<small>${alarm.note}</small>
      ${isShelved(alarm) && html`<small>Shelf ends ${ago(alarm.shelvedUntil)}</small>`}`;
  return [
    ['Handling', handling, 'text'],
    can('acknowledge') &&
      buttonColumn((alarm) => [
        !alarm.acknowledgedAt && ['Acknowledge', () => acknowledge(alarm)],
        isShelved(alarm) ? ['Unshelve', () => send(alarm, 'unshelve')] : ['Shelve', () => shelve(alarm)],
      ]),
  ];
}

function Active({ filter }) {
  const [ticked, tick] = useState([]);
  const [onPage, setOnPage] = useState([]);
  const counts = useLive(() => api().get('/alarms/counts', filter), [filter]).data;
  async function load(page) {
    const reply = await api().get('/alarms', page);
    setOnPage(reply.items.filter((alarm) => !alarm.acknowledgedAt).map(({ id }) => id));
    return reply;
  }
  // Only what is in view, so that nobody acknowledges an alarm unseen.
  const ids = ticked.filter((id) => onPage.includes(id));
  const acknowledge = () =>
    ask({
      title: `Acknowledge ${plural(ids.length, 'alarm')}`,
      fields: [NOTE],
      submit: 'Acknowledge',
      action: (body) => api().post('/alarms/acknowledge', { ids, ...body }),
    });
  const box = (label, checked, set) =>
    html`<input type="checkbox" aria-label=${label} checked=${checked} onChange=${(event) => set(event.target.checked)} />`;
  const ticks = can('acknowledge') && [
    box('Select all on this page', ids.length > 0 && ids.length === onPage.length, (all) => tick(all ? onPage : [])),
    (alarm) =>
      !alarm.acknowledgedAt &&
      box(`Select ${alarm.rule} on ${placeOf(alarm)}`, ids.includes(alarm.id), (on) =>
        tick(on ? [...ids, alarm.id] : ids.filter((id) => id !== alarm.id)),
      ),
  ];
  const summary =
    counts &&
    [...SEVERITIES.map((severity) => `${count(counts[severity])} ${severity}`), `${count(counts.unacknowledged)} not acknowledged`].join(
      ' · ',
    );
  const tools = html`<span class="muted">${summary}</span>
    ${can('acknowledge') && html`<button disabled=${!ids.length} onClick=${acknowledge}>Acknowledge selected</button>`}`;
  return html`<${Card} title="Active" tools=${tools}>
    <${PagedTable} load=${load} filter=${{ ...filter, sort: 'severity' }} limit=${100} columns=${[ticks, ...alarmColumns(), ...handlingColumns()]}
      empty=${filter.q || filter.label || filter.severity || filter.acknowledged ? 'No active alarm matches.' : 'No alarm is active.'} />
  <//>`;
}

export function Alarms() {
  const filter = Object.fromEntries(['q', 'severity', 'acknowledged', 'label'].map((name) => [name, parameters().get(name) ?? '']));
  return html`<${Heading} title="Alarms">
      <${Search} label="Search alarms" value=${filter.q} set=${(q) => keep({ q })} />
      <${LabelChoice} value=${filter.label} set=${(label) => keep({ label })} />
<${Choice} label="Show severity" options=${[['', 'Any severity'], ...SEVERITIES]} value=${filter.severity} set=${(severity) => keep({ severity })} />
      <${Choice} label="Show handling" options=${[
        ['', 'Acknowledged or not'],
        ['false', 'Not acknowledged'],
        ['true', 'Acknowledged'],
      ]} value=${filter.acknowledged}
        set=${(acknowledged) => keep({ acknowledged })} />
      ${can('configure') && html`<button class="primary" onClick=${() => act(() => editRule())}>Add a rule</button>`}
    <//>
    <${Active} filter=${{ ...filter, state: 'active' }} />
    <${Card} title="Past">
      <${PagedTable} load=${(page) => api().get('/alarms', page)} filter=${{ ...filter, state: 'cleared' }} limit=${10} empty="No cleared alarm to show."
        columns=${[...alarmColumns(), ['Cleared', (alarm) => ago(alarm.clearedAt)], ...handlingColumns()]} />
    <//>
    ${!isLimited() && html`<${Rules} />`}`;
}
