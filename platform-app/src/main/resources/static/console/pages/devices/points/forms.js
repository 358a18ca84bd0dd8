import { html } from '../../../lib.js';
import { can } from '../../../session.js';
import { ask } from '../../../ui/dialog.js';
import { COUNTER_KINDS } from '../../trends/use-figures.js';

export const BYTE_ORDERS = ['ABCD', 'CDAB', 'BADC', 'DCBA'];
export const TABLES = ['holding', 'input', 'coil', 'discrete'];
export const TYPES = [
  'bool',
  'int8',
  'uint8',
  'int16',
  'uint16',
  'int32',
  'uint32',
  'int64',
  'uint64',
  'float32',
  'float64',
  'bcd16',
  'bcd32',
  'mod10k32',
  'string',
];

const joined = (...parts) => parts.filter((part) => part != null).join(' ');

export const isModbus = ({ protocol }) => protocol.startsWith('modbus');

export const isPolled = ({ protocol }) => !['push', 'calculated'].includes(protocol);

export const wireAddress = (point) =>
  joined(
    point.expression,
    point.nodeId,
    point.objectType,
    point.instance,
    point.topic,
    point.pointer,
    point.table,
    point.address,
    point.type,
    point.byteOrder,
    point.bit != null ? `bit ${point.bit}` : point.bits && `bits ${point.bits}`,
  );

export const pointName = (point) => html`${point.name}${point.description && html`<small>${point.description}</small>`}`;

export const warningList = (warnings) => warnings.map((warning) => html`<p class="wrong">${warning}</p>`);

function placeFields(device) {
  if (isModbus(device)) {
    return [
      { name: 'table', label: 'Table', options: TABLES },
      { name: 'address', label: 'Address', type: 'number', required: true, hint: 'As on the wire, from 0.' },
      { name: 'type', label: 'Type', suggestions: TYPES, required: true },
      { name: 'byteOrder', label: 'Byte order', options: ['', ...BYTE_ORDERS] },
      { name: 'bit', label: 'Bit', type: 'number' },
      { name: 'bits', label: 'Bits', hint: 'Such as 4-7.' },
    ];
  }
  const bacnet = [
    { name: 'objectType', label: 'Object type' },
    { name: 'instance', label: 'Instance', type: 'number' },
    { name: 'writePriority', label: 'Write priority', type: 'number' },
  ];
  return (
    {
      'bacnet-ip': bacnet,
      'opc-ua': [{ name: 'nodeId', label: 'Node', required: true, wide: true, hint: 'Such as nsu=urn:plant;s=Line1.Speed.' }],
      mqtt: [
        { name: 'topic', label: 'Topic', required: true },
        { name: 'pointer', label: 'Pointer', hint: 'Such as /temperature.' },
        { name: 'type', label: 'Type', options: [['', 'As the payload has it'], 'number', 'boolean', 'text'] },
        {
          name: 'whenMissing',
          label: 'A message without the field',
          options: [
            ['', 'Is no reading'],
            ['bad', 'Is a bad reading'],
          ],
        },
        { name: 'timePointer', label: 'Pointer to the time' },
        { name: 'timeZone', label: 'Time zone', hint: 'For times that have no offset.' },
        { name: 'commandTopic', label: 'Command topic', hint: 'Where writes are published.' },
        { name: 'commandPayload', label: 'Command payload', hint: 'Such as {"set": {{value}}}.' },
      ],
    }[device.protocol] ?? []
  );
}

function readingFields({ protocol }) {
  const number = (name, label, more) => ({ name, label, type: 'scalar', ...more });
  const writable = (form) => form.writable;
  return [
    number('scale', 'Scale'),
    number('offset', 'Offset'),
    number('deadband', 'Deadband'),
    { name: 'noData', label: 'No-data markers', hint: 'Raw numbers between spaces, such as 0xFFFF.' },
    number('validMin', 'Valid from'),
    number('validMax', 'Valid to'),
    protocol !== 'mqtt' && { name: 'pollInterval', label: 'Poll interval', hint: "The device's unless stated." },
    ...(can('control')
      ? [
          { name: 'writable', label: 'Writable', type: 'checkbox' },
          number('min', 'Lowest to write', { when: writable }),
          number('max', 'Highest to write', { when: writable }),
        ]
      : []),
  ];
}

export async function addPoints(client, route, added) {
  const points = [];
  for (let page = { next: '' }; page.next != null; ) {
    page = await client.get(`${route}/points`, { limit: 1000, cursor: page.next });
    points.push(...page.items);
  }
  const taken = added.find((point) => points.some(({ name }) => name === point.name));
  if (taken) throw new Error(`There is a point called ${taken.name} already.`);
  if (!added.length) throw new Error('Choose at least one.');
  return client.put(`${route}/points`, [...points, ...added]);
}

/** It sends only what was changed, and so undoes nothing that someone else has changed meanwhile. */
export function editPoint(client, route, device, point) {
  const fields = [
    { name: 'name', label: 'Name', required: true, hint: 'A new name keeps the history.' },
    { name: 'unit', label: 'Unit' },
    { name: 'description', label: 'Description', wide: true },
    { name: 'states', label: 'States', wide: true, hint: 'Such as 0=Off|1=On.' },
    { name: 'counter', label: 'Counter', options: [['', 'Not stated'], ...COUNTER_KINDS] },
    {
      name: 'wrapsAt',
      label: 'Wraps at',
      type: 'scalar',
      hint: 'Where it starts again, such as 100000.',
      when: (form) => form.counter !== 'resetting',
    },
    ...placeFields(device),
    ...(isPolled(device) ? readingFields(device) : []),
  ].filter(Boolean);
  const text = (value) => String(value?.rawJSON ?? (value === false ? '' : (value ?? '')));
  const changes = (values) =>
    fields
      .filter(({ name, when }) => (!when || when(values)) && text(values[name]) !== text(point[name]))
      .map(({ name }) => [name, values[name] ?? null]);
  ask({
    title: `Change ${point.name}`,
    fields: fields.map((field) => ({ ...field, value: point[field.name] })),
    action: (values) => client.patch(`${route}/points`, Object.fromEntries(changes(values)), { point: point.name }),
  });
}
