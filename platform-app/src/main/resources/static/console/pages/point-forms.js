import { path } from '../api.js';
import { count, literal } from '../format.js';
import { html } from '../lib.js';
import { ask } from '../ui/dialog.js';
import { Table } from '../ui/table.js';

const PREVIEWED = 200;

export const wireAddress = (point) =>
  point.objectType != null ? `${point.objectType} ${point.instance}` : [point.table, point.address, point.type, point.byteOrder].filter((part) => part != null).join(' ');

function dryRun({ points, removed, warnings, ignoredColumns }) {
  const columns = [['Point', (point) => point.name, 'text'], ['Wire address', wireAddress, 'code'], ['Scale', (point) => literal(point.scale), 'number'], ['Unit', (point) => point.unit]];
  return html`<p>${count(points.length)} points, and ${count(removed.length)} removed. Nothing is stored yet.</p>
    ${ignoredColumns.length > 0 && html`<p>Ignored columns: ${ignoredColumns.join(', ')}</p>`}
    ${warnings.map((warning) => html`<p class="wrong">${warning}</p>`)}
    <${Table} rows=${points.slice(0, PREVIEWED)} columns=${columns} empty="The list is empty." />`;
}

export function importPoints(client, device) {
  const send = ({ file, ...parameters }) => client.put(path`/devices/${device.name}/points`, file, parameters);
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
      { name: 'value', label: point.unit ? `Value (${point.unit})` : 'Value', type: point.type === 'string' ? 'text' : 'scalar', required: !bacnet, hint: range },
      bacnet && { name: 'priority', label: 'Priority', type: 'number', value: 16 },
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
