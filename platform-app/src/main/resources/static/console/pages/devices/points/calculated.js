import { ago, count, literal, plural } from '../../../format.js';
import { html, useState } from '../../../lib.js';
import { useLive } from '../../../live.js';
import { Chart } from '../../../ui/chart.js';
import { ask } from '../../../ui/dialog.js';
import { badge, Card, Empty, shown } from '../../../ui/parts.js';
import { PointInputs } from '../../../ui/point-picker.js';
import { Table } from '../../../ui/table.js';
import { addPoints } from './forms.js';

const READINGS = [
  ['Its value', (names) => `point(${names})`],
  ['Sum', (names) => `sum(${names})`],
  ['Average', (names) => `avg(${names})`],
  ['Change an hour', (names) => `rate(point(${names}), "10m")`],
  ['Seconds unchanged', (names) => `unchangedFor(point(${names}))`],
];

/** Puts a chosen point into the expression, where its cursor is. */
function InputPicker({ tenant, own }) {
  const [fault, setFault] = useState();
  function insert({ target: { form } }, reading) {
    const [device, point] = ['input:device', 'input:point'].map((name) => form.elements[name].value.trim());
    setFault(!point && 'Choose a point first.');
    if (!point) return;
    const box = form.elements.expression;
    const names = [device !== own && device, point].filter(Boolean).map((name) => JSON.stringify(name));
    box.setRangeText(reading(names.join(', ')), box.selectionStart, box.selectionEnd, 'end');
    box.dispatchEvent(new Event('input', { bubbles: true }));
    box.focus();
  }
  return html`<div class="pairs"><${PointInputs} tenant=${tenant} name="input" labels=${['Input device', 'Input point']} given=${{ device: own }} /></div>
    <p class="tools">${READINGS.map(([text, reading]) => html`<button type="button" class="small" onClick=${(event) => insert(event, reading)}>${text}</button>`)}</p>
    ${fault && html`<small class="wrong" role="alert">${fault}</small>`}`;
}

function Preview({ load, first, unit }) {
  const { inputs, now, lastDay } = useLive(load, [], 5000).data ?? first;
  const rows = lastDay.map(({ at, value }) => ({ at, value: typeof value === 'string' ? null : value }));
  return html`<p>Now: <b>${literal(now.value)} ${now.value != null && unit}</b> ${badge(now.quality)} ${now.reason}</p>
    <p class="muted">It reads ${plural(inputs.length, 'point')}. Nothing is stored yet.</p>
    ${
      rows.some(({ value }) => value != null)
        ? html`<${Chart} rows=${rows} range=${[Date.now() - 86_400_000, Date.now()]} series=${[{ field: 'value', label: 'The last day', unit }]} fromZero=${false} />`
        : html`<${Empty}>It would have had no numeric value in the last day.<//>`
    }`;
}

/** Adds or changes a calculated point of a device or, where `device` is null, of a template. */
export async function editCalculated(client, tenant, route, device, point) {
  const devices = device ? [] : await client.names('/devices');
  async function preview({ expression, unit, on = device }) {
    const load = () => client.post('/values/expressions/preview', { device: on, expression });
    return on ? html`<${Preview} load=${load} first=${await load()} unit=${unit} />` : html`<p>Name a device to see its results.</p>`;
  }
  const columns = ({ name, expression, unit = null, description = null, states = null }) => ({
    name,
    expression,
    unit,
    description,
    states,
  });
  ask({
    title: point ? `Change ${point.name}` : 'Add a calculated point',
    text: 'Pick inputs, and join them with + - * /, comparisons, && || ! and if(condition, a, b). A * in a name matches any text.',
    body: html`<${InputPicker} tenant=${tenant} own=${device ?? ''} />`,
    fields: [
      { name: 'expression', label: 'Expression', type: 'lines', required: true, value: point?.expression },
      { name: 'name', label: 'Name', required: true, value: point?.name },
      { name: 'unit', label: 'Unit', value: point?.unit },
      { name: 'description', label: 'Description', value: point?.description },
      { name: 'states', label: 'States', value: point?.states, hint: 'Such as 0=Fine|1=Failed.' },
      !device && { name: 'on', label: 'Try it on', suggestions: devices, hint: 'A device of this template.' },
    ],
    review: { label: 'Preview', action: preview },
    action: async (values) =>
      point ? client.patch(`${route}/points`, columns(values), { point: point.name }) : addPoints(client, route, [columns(values)]),
  });
}

export const recalculate = (client, device, point) =>
  ask({
    title: `Work out ${point.name} again`,
    text: 'Its results in this range are replaced, as are those of the points that read it. No alarm is raised for them.',
    fields: [
      { name: 'from', label: 'From', type: 'datetime-local', required: true },
      { name: 'to', label: 'Up to', type: 'datetime-local', hint: 'Leave it empty for now.' },
    ],
    submit: 'Recalculate',
    action: (range) => client.post('/values/recalculations', { device, point: point.name, to: new Date().toISOString(), ...range }),
  });

export function Recalculations({ client, device }) {
  const live = useLive(async () => (await client.items('/values/recalculations')).filter((one) => one.device === device).slice(0, 5));
  const columns = [
    ['Point', ({ point }) => point, 'text'],
    ['From', ({ from }) => ago(from)],
    ['Status', ({ status, error }) => html`${badge(status)}<small>${error}</small>`, 'text'],
    ['Points done', ({ points, pointsDone }) => `${count(pointsDone)} of ${count(points)}`, 'number'],
    ['New results', ({ written }) => count(written), 'number'],
  ];
  return (
    live.data?.length > 0 &&
    html`<${Card} title="Recalculations">${shown(live, (rows) => html`<${Table} rows=${rows} columns=${columns} />`)}<//>`
  );
}
