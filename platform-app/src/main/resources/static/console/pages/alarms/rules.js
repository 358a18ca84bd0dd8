import { api, path } from '../../api.js';
import { literal, patterns, plural, timeZone, words } from '../../format.js';
import { html } from '../../lib.js';
import { can, currentTenant } from '../../session.js';
import { ask, confirmDelete } from '../../ui/dialog.js';
import { identityFields, pointsField } from '../../ui/fields.js';
import { badge, Card } from '../../ui/parts.js';
import { buttonColumn, PagedTable, tenantColumn } from '../../ui/table.js';

export const SEVERITIES = ['critical', 'warning', 'info'];
const MOST_STEPS = 10;
const HOURS = 'Such as Mon-Fri 08:00-18:00. Leave it empty for always.';

const warnings = (rule) => rule.warnings.map((warning) => html`<small class="wrong">${warning}</small>`);

/** Each step appears once the one before it has an action. */
function stepFields(existing, actions) {
  const steps = existing?.notify ?? [];
  const options = [['', 'Nobody'], ...new Set([...actions, ...steps.map(({ action }) => action)])];
  return Array.from({ length: MOST_STEPS }, (_, index) => {
    const isSet = (form) => Boolean(form[`notify.${index}.action`]);
    const suffix = index ? ` (step ${index + 1})` : '';
    return [
      {
        name: `notify.${index}.action`,
        label: `Notify through${suffix}`,
        options,
        value: steps[index]?.action ?? '',
        when: (form) => !index || isSet(form) || Boolean(form[`notify.${index - 1}.action`]),
      },
      {
        name: `notify.${index}.after`,
        label: `If not acknowledged after${suffix}`,
        value: steps[index]?.after,
        hint: 'Such as 15m. Leave it empty for at once.',
        when: isSet,
      },
      {
        name: `notify.${index}.item`,
        label: `Recipient and other fields${suffix}`,
        type: 'pairs',
        typed: true,
        examples: ['to', 'ops@example.com'],
        value: steps[index]?.item,
        hint: 'What the action also needs. For a mail that is usually to, with its address.',
        when: isSet,
      },
      { name: `notify.${index}.activeDuring`, label: `Only during${suffix}`, value: steps[index]?.activeDuring, hint: HOURS, when: isSet },
      {
        name: `notify.${index}.onClear`,
        label: `Send the all-clear${suffix}`,
        type: 'checkbox',
        value: steps[index]?.onClear,
        when: isSet,
      },
    ];
  }).flat();
}

export async function editRule(listed) {
  const existing = listed && (await api(listed.tenant).get(path`/alarm-rules/${listed.name}`));
  const actions = (await api(existing?.tenant).items(existing || currentTenant() ? '/actions' : '/admin/actions'))
    .map(({ name }) => name)
    .filter((name) => name !== 'point-write');
  const isOneOf =
    (...conditions) =>
    (form) =>
      conditions.includes(form.condition);
  async function save({ tenant = existing?.tenant, name, notify = {}, ...body }) {
    const rule = await api(tenant).save(
      path`/alarm-rules/${name}`,
      {
        timeZone: existing?.timeZone,
        ...body,
        notify: Object.values(notify)
          .filter(({ action }) => action)
          .map(({ onClear, ...step }) => ({ ...step, ...(onClear && { onClear }) })),
      },
      existing,
    );
    return rule.warnings.length > 0 && html`<p>The rule is saved, and matches ${plural(rule.matchedPoints, 'point')}.${warnings(rule)}</p>`;
  }
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add an alarm rule',
    fields: [
      ...(await identityFields(existing)),
      {
        name: 'condition',
        label: 'Condition',
        options: ['above', 'below', 'equals', 'stale', 'bad-quality', 'offline'],
        value: existing?.condition ?? 'above',
      },
      { name: 'threshold', label: 'Threshold', type: 'scalar', value: existing?.threshold, when: isOneOf('above', 'below', 'equals') },
      { name: 'clearAt', label: 'Clear at', type: 'number', value: existing?.clearAt, when: isOneOf('above', 'below') },
      { name: 'for', label: 'For at least', value: existing?.for, hint: 'Such as 30s.' },
      { name: 'severity', label: 'Severity', options: SEVERITIES, value: existing?.severity ?? 'warning' },
      { name: 'activeDuring', label: 'Raise only during', value: existing?.activeDuring, hint: HOURS },
      {
        name: 'message',
        label: 'What to do',
        type: 'lines',
        value: existing?.message,
        hint: 'Shown with each alarm, and sent in its messages.',
      },
      pointsField(existing),
      ...stepFields(existing, actions),
      {
        name: 'timeZone',
        label: 'Time zone',
        value:
          existing?.notify.length || existing?.activeDuring || (existing && existing.timeZone !== 'UTC') ? existing.timeZone : timeZone,
        when: (form) => Boolean(form.activeDuring) || Object.entries(form).some(([name, value]) => name.endsWith('.action') && value),
      },
    ],
    action: save,
  });
}

const condition = (rule) =>
  [
    words(rule.condition),
    rule.threshold != null && literal(rule.threshold),
    rule.for !== '0s' && `for ${rule.for}`,
    rule.clearAt != null && `(clears at ${rule.clearAt})`,
    rule.activeDuring && `during ${rule.activeDuring}`,
  ]
    .filter(Boolean)
    .join(' ');

export function Rules() {
  const columns = [
    ['Severity', (rule) => badge(rule.severity)],
    ['Rule', (rule) => rule.name, 'text'],
    tenantColumn(),
    [
      'Points',
      (rule) => html`${patterns(rule.points)}<small>Matches ${plural(rule.matchedPoints, 'point')}</small>${warnings(rule)}`,
      'text',
    ],
    ['Condition', condition, 'text'],
    ['Notifies', (rule) => rule.notify.map(({ action, after }) => (after ? `${action} after ${after}` : action)).join(', ') || '–', 'text'],
    can('configure') &&
      buttonColumn((rule) => [
        ['Edit', () => editRule(rule)],
        ['Delete', () => confirmDelete(rule.name, () => api(rule.tenant).delete(path`/alarm-rules/${rule.name}`))],
      ]),
  ];
  return html`<${Card} title="Rules">
    <${PagedTable} load=${(page) => api().get('/alarm-rules', page)} columns=${columns} empty="No rules yet. Add one to be told when a value leaves its range or stops arriving." />
  <//>`;
}
