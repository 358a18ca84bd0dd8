import { api, path } from '../api.js';
import { ago, literal, patterns, words } from '../format.js';
import { html } from '../lib.js';
import { can } from '../session.js';
import { act, ask, confirmDelete } from '../ui/dialog.js';
import { identityFields, pointsField } from '../ui/fields.js';
import { badge, Card, Heading } from '../ui/parts.js';
import { buttonColumn, PagedTable, tenantColumn } from '../ui/table.js';

const isShelved = (alarm) => Date.parse(alarm.shelvedUntil) > Date.now();

export const alarmColumns = () => [
  ['Severity', (alarm) => badge(alarm.severity)],
  ['Rule', (alarm) => alarm.rule, 'text'],
  tenantColumn(),
  ['Point', (alarm) => html`<a href=${path`#/devices/${alarm.tenant}/${alarm.device}`}>${alarm.device}</a> / ${alarm.point}`, 'text'],
  ['Value', (alarm) => alarm.valueText ?? literal(alarm.value), 'number'],
  ['Raised', (alarm) => ago(alarm.raisedAt)],
];

function handlingColumns() {
  const send = (alarm, command, body) => api(alarm.tenant).post(`/alarms/${alarm.id}/${command}`, body);
  const acknowledge = (alarm) =>
    ask({ title: `Acknowledge ${alarm.rule}`, fields: [{ name: 'note', label: 'Note', wide: true }], submit: 'Acknowledge', action: (body) => send(alarm, 'acknowledge', body) });
  const shelve = (alarm) =>
    ask({
      title: `Shelve ${alarm.rule}`,
      text: `This silences the rule on ${alarm.device} / ${alarm.point} for a while.`,
      fields: [{ name: 'for', label: 'For', value: '1h', required: true, hint: 'Such as 30m, 8h or 7d.' }],
      submit: 'Shelve',
      action: (body) => send(alarm, 'shelve', body),
    });
  const handling = (alarm) =>
    html`${alarm.acknowledgedAt && html`Acknowledged ${ago(alarm.acknowledgedAt)}`}<small>${alarm.note}</small>
      ${isShelved(alarm) && html`<small>Shelf ends ${ago(alarm.shelvedUntil)}</small>`}`;
  return [
    ['Handling', handling, 'text'],
    can('configure') && buttonColumn((alarm) => [
      !alarm.acknowledgedAt && ['Acknowledge', () => acknowledge(alarm)],
      isShelved(alarm) ? ['Unshelve', () => act(() => send(alarm, 'unshelve'))] : ['Shelve', () => shelve(alarm)],
    ]),
  ];
}

async function editRule(existing) {
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add an alarm rule',
    fields: [
      ...(await identityFields(existing)),
      { name: 'condition', label: 'Condition', options: ['above', 'below', 'equals', 'stale', 'bad-quality'], value: existing?.condition },
      { name: 'threshold', label: 'Threshold', type: 'scalar', value: existing?.threshold },
      { name: 'clearAt', label: 'Clear at', type: 'number', value: existing?.clearAt },
      { name: 'for', label: 'For at least', value: existing?.for, hint: 'Such as 30s.' },
      { name: 'severity', label: 'Severity', options: ['info', 'warning', 'critical'], value: existing?.severity ?? 'warning' },
      pointsField(existing),
    ],
    action: ({ tenant = existing?.tenant, name, ...body }) => api(tenant).put(path`/alarm-rules/${name}`, body),
  });
}

const condition = (rule) =>
  [words(rule.condition), rule.threshold != null && literal(rule.threshold), rule.for !== '0s' && `for ${rule.for}`, rule.clearAt != null && `(clears at ${rule.clearAt})`].filter(Boolean).join(' ');

export function Alarms() {
  const load = (page) => api().get('/alarms', page);
  const ruleColumns = [
    ['Severity', (rule) => badge(rule.severity)],
    ['Rule', (rule) => rule.name, 'text'],
    tenantColumn(),
    ['Points', (rule) => patterns(rule.points), 'text'],
    ['Condition', condition, 'text'],
    can('configure') && buttonColumn((rule) => [
      ['Edit', () => act(() => editRule(rule))],
      ['Delete', () => confirmDelete(rule.name, () => api(rule.tenant).delete(path`/alarm-rules/${rule.name}`))],
    ]),
  ];
  return html`<${Heading} title="Alarms">${can('configure') && html`<button class="primary" onClick=${() => act(() => editRule())}>Add a rule</button>`}<//>
    <${Card} title="Active"><${PagedTable} load=${load} filter=${{ state: 'active' }} columns=${[...alarmColumns(), ...handlingColumns()]} empty="No alarm is active." /><//>
    <${Card} title="Past">
      <${PagedTable} load=${load} filter=${{ state: 'cleared' }} limit=${10} empty="No alarm has cleared yet."
        columns=${[...alarmColumns(), ['Cleared', (alarm) => ago(alarm.clearedAt)], ...handlingColumns()]} />
    <//>
    <${Card} title="Rules">
      <${PagedTable} load=${(page) => api().get('/alarm-rules', page)} columns=${ruleColumns} empty="No rules yet. Add one to be told when a value leaves its range or stops arriving." />
    <//>`;
}
