import { path } from '../../api.js';
import { literal } from '../../format.js';
import { html } from '../../lib.js';
import { ask } from '../../ui/dialog.js';
import { badge } from '../../ui/parts.js';
import { Table } from '../../ui/table.js';
import { BYTE_ORDERS, isModbus, TABLES, wireAddress } from './points/forms.js';

export const ADDRESSING = {
  name: 'addressing',
  label: 'Addressing',
  options: ['', 'wire', 'one-based', 'modicon'],
  hint: 'From 0, from 1, or like 40001.',
};

export const isTestable = (device) => device.enabled && (isModbus(device) || ['bacnet-ip', 'opc-ua'].includes(device.protocol));

const read = (client, device, body) => client.post(path`/devices/${device.name}/test-read`, body);

/** Reads where a row of a point list says, whether or not the row is stored. */
export function readPlace(client, device, { table, address, type, length, objectType, instance, property, nodeId }) {
  if (device.protocol === 'opc-ua') return read(client, device, { nodeId });
  return read(client, device, isModbus(device) ? { table, address, addressing: 'wire', type, length } : { objectType, instance, property });
}

/** What the point would show, from what `readPlace` gave. */
export function valueOf(point, reply, order = point.byteOrder ?? 'ABCD') {
  if (point.bit != null || point.bits || point.scaleFactorAddress != null) return `raw ${reply.hex ?? reply.bits}`;
  const raw = reply.decodings?.[point.type]?.[order] ?? reply.bits?.[0] ?? reply.value;
  const scaled = typeof raw === 'number' && (point.scale != null || point.offset != null);
  return literal(scaled ? Number((raw * (point.scale ?? 1) + (point.offset ?? 0)).toPrecision(12)) : raw);
}

/** A column for each byte order. With `choose`, its title is a button. */
export const orderColumns = (cell, choose) =>
  BYTE_ORDERS.map((order) => [
    choose ? html`<button type="button" class="small" onClick=${() => choose(order)}>Use ${order}</button>` : order,
    (row) => cell(row, order),
    'number',
  ]);

const FLAGS = { fault: 'a fault', outOfService: 'out of service', overridden: 'overridden', inAlarm: 'in alarm' };

function Flags({ reply: { statusFlags = {} } }) {
  const set = Object.keys(FLAGS).filter((flag) => statusFlags[flag]);
  return set.length > 0 && html`<p class="wrong">The device flags it as ${set.map((flag) => FLAGS[flag]).join(', ')}.</p>`;
}

/** Floats first, since those are what a byte order is most often sought for. */
const likeliestFirst = (decodings) => Object.entries(decodings).sort(([a], [b]) => b.startsWith('float') - a.startsWith('float'));

function Found({ reply }) {
  if (!reply.decodings)
    return html`<p>It reads <b>${literal(reply.value ?? reply.raw ?? reply.bits)}</b>. ${reply.dataType ?? reply.type} ${reply.status}</p><${Flags} reply=${reply} />`;
  const columns = [['Type', ([type]) => type], ...orderColumns(([, values], order) => literal(values[order]))];
  return html`<p>${reply.table} ${reply.address} on the wire holds ${reply.hex}.</p>
    <${Table} rows=${likeliestFirst(reply.decodings)} columns=${columns} />`;
}

export const testRead = (client, device) =>
  ask({
    title: `Test read of ${device.name}`,
    text: 'This reads the device now, and changes nothing.',
    fields: isModbus(device)
      ? [
          { name: 'address', label: 'Address', required: true },
          { ...ADDRESSING, value: 'wire' },
          { name: 'table', label: 'Table', options: ['', ...TABLES], value: 'holding' },
        ]
      : device.protocol === 'opc-ua'
        ? [{ name: 'nodeId', label: 'Node', required: true, wide: true, hint: 'Such as nsu=urn:plant;s=Line1.Speed.' }]
        : [
            { name: 'objectType', label: 'Object type', required: true, value: 'analog-input' },
            { name: 'instance', label: 'Instance', type: 'number', required: true },
          ],
    review: { label: 'Read', action: async (place) => html`<${Found} reply=${await read(client, device, place)} />` },
  });

export async function testPoint(client, device, point) {
  const reply = await read(client, device, { point: point.name });
  const use = (byteOrder) =>
    ask({
      title: `Read ${point.name} as ${byteOrder}?`,
      text: `It will show ${valueOf(point, reply, byteOrder)}. Its history stays as it was read.`,
      submit: 'Change the byte order',
      action: () => client.patch(path`/devices/${device.name}/points`, { byteOrder }, { point: point.name }),
    });
  ask({
    title: `Test read of ${point.name}`,
    body: html`<div class="outcome">
      <p>${wireAddress(point)} reads <b>${literal(reply.value)} ${point.unit}</b> ${badge(reply.quality)} ${reply.reason}</p>
      <${Flags} reply=${reply} />
      ${reply.decodings && html`<${Table} rows=${[point]} columns=${orderColumns((row, order) => valueOf(row, reply, order), !device.template && use)} />`}
    </div>`,
  });
}
