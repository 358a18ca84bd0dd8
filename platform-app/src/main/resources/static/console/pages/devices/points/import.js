import { path } from '../../../api.js';
import { count, literal, plural } from '../../../format.js';
import { html, useEffect, useState } from '../../../lib.js';
import { ask } from '../../../ui/dialog.js';
import { reword } from '../../../ui/faults.js';
import { charsetField, decimalField, offeringRowChoices } from '../../../ui/file-settings.js';
import { Table } from '../../../ui/table.js';
import { ADDRESSING, isTestable, orderColumns, readPlace, valueOf } from '../test-read.js';
import { BYTE_ORDERS, isModbus, TABLES, TYPES, warningList, wireAddress } from './forms.js';

const PREVIEWED = 200;
const READ = 20;
const NAMED = 50;
const FILE = { name: 'file', label: 'File', type: 'file', required: true };

/** Reads the first points one by one, by name. It stops at a device that doesn't answer. */
function useReadings(client, device, points) {
  const [readings, set] = useState(new Map());
  useEffect(() => {
    let wanted = isTestable(device);
    (async () => {
      for (const point of points.slice(0, READ)) {
        if (!wanted) return;
        const reading = await readPlace(client, device, point).catch((error) => ({ error }));
        wanted &&= !reading.error || reading.error.type === 'device-refused';
        set((known) => new Map(known).set(point.name, reading));
      }
    })();
    return () => (wanted = false);
  }, []);
  return (point, order) => {
    const reading = readings.get(point.name);
    return reading && (reading.error ? html`<small class="wrong">${reading.error.message}</small>` : valueOf(point, reading, order));
  };
}

const between = (low, high) =>
  (low != null || high != null) && `${low == null ? '' : literal(low)} to ${high == null ? '' : literal(high)}`;

function DryRun({ client, device, fields, result: { points, removed, warnings, ignoredColumns } }) {
  const reads = useReadings(client, device, points);
  const columns = [
    ['Point', (point) => point.name, 'text'],
    isTestable(device) && ['Reads now', (point) => reads(point), 'number'],
    ['Unit', (point) => point.unit],
    ['Wire address', wireAddress, 'code'],
    ['Scale', (point) => literal(point.scale), 'number'],
    ['Offset', (point) => literal(point.offset), 'number'],
    ['Writable', (point) => point.writable && (between(point.min, point.max) || 'with no limit')],
    ['Valid', (point) => between(point.validMin, point.validMax)],
  ];
  const more = removed.length > NAMED ? ` and ${count(removed.length - NAMED)} more` : '';
  return html`<p>${plural(points.length, 'point')}. Nothing is stored yet.</p>
    ${removed.length > 0 && html`<p class="wrong">It removes ${removed.slice(0, NAMED).join(', ')}${more}. Their history is kept.</p>`}
    ${ignoredColumns.length > 0 && html`<p>Ignored columns: ${ignoredColumns.join(', ')}</p>`} ${warningList(warnings.map((warning) => reword(warning, fields)))}
    <${Table} rows=${points.slice(0, PREVIEWED)} columns=${columns} empty="The list is empty." />`;
}

function ByteOrders({ client, device, points, choose }) {
  const wide = points.filter(({ type }) => /32|64/.test(type)).slice(0, 5);
  const reads = useReadings(client, device, wide);
  return html`<p>This is what the device holds now, in each byte order. Choose the one that makes sense.</p>
    <${Table} rows=${wide} columns=${[['Point', (point) => point.name, 'text'], ...orderColumns(reads, (order) => choose('byteOrder', order))]} />`;
}

/** `route` is that of a device or a template. */
export function importPoints(client, route, device) {
  const send = ({ file, ...parameters }) => client.put(`${route}/points`, file, parameters);
  const modbus = [
    ADDRESSING,
    { name: 'byteOrder', label: 'Byte order', options: ['', ...BYTE_ORDERS] },
    { name: 'table', label: 'Table', options: ['', ...TABLES] },
    { name: 'type', label: 'Type', options: ['', ...TYPES] },
  ];
  const fields = [
    FILE,
    ...(isModbus(device) ? modbus : []),
    charsetField,
    decimalField,
    { name: 'sheet', label: 'Sheet', hint: 'Of an .xlsx workbook; the first unless stated.' },
    { name: 'only', label: 'Only the device', hint: 'Where the file covers several.' },
    { name: 'readOnly', label: 'Make no point writable', type: 'checkbox' },
    { name: 'map', label: 'Column mapping', wide: true, hint: 'Such as name:Tag,address:Register.' },
  ];
  async function dryRun(values, { choose }) {
    const result = await send({ ...values, dryRun: true }).catch(async (error) => {
      const lacksOrder = isTestable(device) && !values.byteOrder && error.errors?.some(({ message }) => message.includes('byteOrder='));
      const guess = lacksOrder && (await send({ ...values, byteOrder: 'ABCD', dryRun: true }).catch(() => null));
      if (!guess) throw error;
      const help = html`<${ByteOrders} client=${client} device=${device} points=${guess.points} choose=${choose} />`;
      throw Object.assign(new Error("The file doesn't give the byte order."), { help });
    });
    return html`<${DryRun} client=${client} device=${device} fields=${fields} result=${result} />`;
  }
  ask({
    title: `Import the point list of ${device.name}`,
    text: 'It replaces the list and keeps history. The settings fill in what the file lacks.',
    fields,
    review: { label: 'Dry run', action: offeringRowChoices(dryRun) },
    submit: 'Import',
    action: send,
  });
}

export const importStateTexts = (client, device) =>
  ask({
    title: `Name the states of ${device.name}`,
    text: "Choose the state texts file of an EDE set, after importing the set's object list.",
    fields: [FILE, charsetField],
    submit: 'Import',
    async action({ file, charset }) {
      const result = await client.post('/state-texts', file, { device: device.name, charset });
      return html`<p>It named the states of ${plural(result.count, 'point')}.</p>
        ${warningList(result.warnings)}`;
    },
  });

export function importObjects(client, device) {
  const send = (parameters) => client.post(path`/devices/${device.name}/points/discover`, undefined, parameters);
  ask({
    title: `Import the objects of ${device.name}`,
    text: 'A poller reads the object list, with names and units, from the device.',
    review: {
      label: 'Dry run',
      action: async () => html`<${DryRun} client=${client} device=${device} fields=${[]} result=${await send({ dryRun: true })} />`,
    },
    submit: 'Import',
    action: () => send(),
  });
}
