import { path } from '../api.js';
import { count, literal } from '../format.js';
import { html } from '../lib.js';
import { ask } from '../ui/dialog.js';
import { Table } from '../ui/table.js';

const PREVIEWED = 200;

const joined = (...parts) => parts.filter((part) => part != null).join(' ');

export const wireAddress = (point) =>
  joined(point.objectType, point.instance, point.topic, point.pointer, point.table, point.address, point.type, point.byteOrder, point.bit != null ? `bit ${point.bit}` : point.bits && `bits ${point.bits}`);

export const pointName = (point) => html`${point.name}${point.description && html`<small>${point.description}</small>`}`;
export const warningList = (warnings) => warnings.map((warning) => html`<p class="wrong">${warning}</p>`);

function dryRun({ points, removed, warnings, ignoredColumns }) {
  const columns = [['Point', (point) => point.name, 'text'], ['Wire address', wireAddress, 'code'], ['Scale', (point) => literal(point.scale), 'number'], ['Unit', (point) => point.unit]];
  return html`<p>${count(points.length)} points, and ${count(removed.length)} removed. Nothing is stored yet.</p>
    ${ignoredColumns.length > 0 && html`<p>Ignored columns: ${ignoredColumns.join(', ')}</p>`}
    ${warningList(warnings)}
    <${Table} rows=${points.slice(0, PREVIEWED)} columns=${columns} empty="The list is empty." />`;
}

/** `route` is that of a device or a template. */
export function importPoints(client, route, device) {
  const send = ({ file, ...parameters }) => client.put(`${route}/points`, file, parameters);
  const modbus = [
    { name: 'addressing', label: 'Addressing', options: ['', 'wire', 'one-based', 'modicon'], hint: 'From 0, from 1, or like 40001.' },
    { name: 'byteOrder', label: 'Byte order', options: ['', 'ABCD', 'CDAB', 'BADC', 'DCBA'] },
    { name: 'table', label: 'Table', options: ['', 'holding', 'input', 'coil', 'discrete'] },
  ];
  ask({
    title: `Import the point list of ${device.name}`,
    text: 'It replaces the list and keeps history. The settings fill in what the file lacks.',
    fields: [
      { name: 'file', label: 'File', type: 'file', required: true },
      ...(device.protocol.startsWith('modbus') ? modbus : []),
      { name: 'sheet', label: 'Sheet', hint: 'Of an .xlsx workbook; the first unless stated.' },
      { name: 'charset', label: 'Charset', hint: 'UTF-8 unless stated.' },
      { name: 'map', label: 'Column mapping', wide: true, hint: 'Such as name:Tag,address:Register.' },
    ],
    review: { label: 'Dry run', action: (values) => send({ ...values, dryRun: true }).then(dryRun) },
    submit: 'Import',
    action: send,
  });
}

export function editPoint(client, route, { protocol }, point) {
  const fields = [
    { name: 'description', label: 'Description', wide: true },
    { name: 'states', label: 'States', wide: true, hint: 'Such as 0=Off|1=On.' },
    ...(protocol === 'push' ? [] : [
      { name: 'noData', label: 'No-data markers', hint: 'Raw numbers between spaces, such as 0xFFFF.' },
      protocol !== 'mqtt' && { name: 'pollInterval', label: 'Poll interval', hint: "The device's unless stated." },
      { name: 'validMin', label: 'Valid from', type: 'scalar' },
      { name: 'validMax', label: 'Valid to', type: 'scalar' },
    ]),
  ].filter(Boolean);
  ask({
    title: `Change ${point.name}`,
    fields: fields.map((field) => ({ ...field, value: point[field.name] })),
    action: (values) => client.patch(`${route}/points`, Object.fromEntries(fields.map(({ name }) => [name, values[name] ?? null])), { point: point.name }),
  });
}

export function importStateTexts(client, device) {
  ask({
    title: `Name the states of ${device.name}`,
    text: "Choose the state texts file of an EDE set, after importing the set's object list.",
    fields: [{ name: 'file', label: 'File', type: 'file', required: true }, { name: 'charset', label: 'Charset', hint: 'UTF-8 unless stated.' }],
    submit: 'Import',
    async action({ file, charset }) {
      const result = await client.post('/state-texts', file, { device: device.name, charset });
      return html`<p>${count(result.count)} points have named states.</p>${warningList(result.warnings)}`;
    },
  });
}

export function importObjects(client, device) {
  const send = (parameters) => client.post(path`/devices/${device.name}/points/discover`, undefined, parameters);
  ask({
    title: `Import the objects of ${device.name}`,
    text: 'A poller reads the object list, with names and units, from the device.',
    review: { label: 'Dry run', action: () => send({ dryRun: true }).then(dryRun) },
    submit: 'Import',
    action: () => send(),
  });
}

export function writePoint(client, device, point) {
  const bacnet = device.protocol === 'bacnet-ip';
  const range = point.min != null || point.max != null ? `From ${literal(point.min)} to ${literal(point.max)}.` : '';
  ask({
    title: `Write ${point.name}`,
    danger: true,
    fields: [
      { name: 'value', label: point.unit ? `Value (${point.unit})` : 'Value', type: point.type === 'string' ? 'text' : 'scalar', required: !bacnet, hint: point.states?.replaceAll('|', ', ') ?? range },
      bacnet && { name: 'priority', label: 'Priority', type: 'number', value: point.writePriority ?? 16 },
      bacnet && { name: 'release', label: 'Release instead', type: 'checkbox' },
    ],
    review: {
      label: 'Review',
      action: ({ value, release, priority }) =>
        html`<p>
          This changes equipment. ${release ? `Release priority ${priority} of` : html`Write <b>${literal(value)} ${point.unit}</b> to`} <b>${point.name}</b> on${' '}
          <b>${device.name}</b>? It now reads ${literal(point.latest?.value)}.
        </p>`,
    },
    submit: 'Write to equipment',
    async action({ release, ...write }) {
      const item = { device: device.name, point: point.name, ...write, ...(release && { release }) };
      const { id } = await client.post('/task-groups', [item], { action: 'point-write', name: 'Console write' });
      const route = `/task-groups/${id}`;
      const group = await client.get(route, { wait: '20s' });
      if (!group.finishedAt) return html`<p>The device hasn't answered yet. <a href=${path`#/task-groups/${group.tenant}/${id}`}>Follow the write.</a></p>`;
      const [{ status, error, response }] = await client.get(`${route}/results`);
      if (status !== 'succeeded') throw new Error(error);
      return html`<p>Written. It was ${literal(response.previous)} and now reads ${literal(response.readBack)}.</p>`;
    },
  });
}
