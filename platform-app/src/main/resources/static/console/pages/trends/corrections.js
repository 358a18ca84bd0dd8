import { html } from '../../lib.js';
import { can } from '../../session.js';
import { ask } from '../../ui/dialog.js';
import { Card } from '../../ui/parts.js';
import { buttonColumn, PagedTable } from '../../ui/table.js';
import { importValues } from '../devices/value-import.js';

const KINDS = [
  ['bad', 'Mark values as bad'],
  ['factor', 'Multiply values by a factor'],
  ['meter-change', 'Record a change of meter'],
];

const moment = (time) => new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });
const ofMeter = (form) => form.kind === 'meter-change';
const ofStretch = (form) => !ofMeter(form);

export const correct = (client, points) =>
  ask({
    title: 'Correct values',
    text: 'Charts and figures follow at once. The values stay stored, and this can be undone.',
    fields: [
      { name: 'index', label: 'Point', options: points.map(({ device, point }, index) => [index, `${device} / ${point}`]) },
      { name: 'kind', label: 'Correction', options: KINDS },
      { name: 'from', label: 'From', type: 'datetime-local', required: true, when: ofStretch },
      { name: 'to', label: 'Up to', type: 'datetime-local', required: true, when: ofStretch },
      {
        name: 'factor',
        label: 'Factor',
        type: 'number',
        required: true,
        hint: '2 if they read half of what was true.',
        when: (form) => form.kind === 'factor',
      },
      { name: 'at', label: 'Changed at', type: 'datetime-local', required: true, wide: true, when: ofMeter },
      { name: 'oldFinal', label: "Old meter's last reading", type: 'number', required: true, when: ofMeter },
      { name: 'newInitial', label: "New meter's first reading", type: 'number', required: true, when: ofMeter },
      { name: 'reason', label: 'Reason', required: true, wide: true },
    ],
    submit: 'Correct',
    action: ({ index, ...body }) =>
      client.post('/values/corrections', { device: points[index].device, point: points[index].point, ...body }),
  });

const effect = ({ kind, factor, oldFinal, newInitial }) =>
  ({
    bad: 'Marked as bad',
    factor: `Multiplied by ${factor}`,
    'meter-change': `Meter changed from ${oldFinal} to ${newInitial}`,
    replaced: 'Replaced',
    rescaled: 'Point changed',
  })[kind];

export function Corrections({ client, add }) {
  const undo = ({ id, device, point, kind }) =>
    ask({
      title: `Undo the correction of ${device} / ${point}?`,
      text:
        kind === 'rescaled'
          ? "Older values then count as if they had the point's present scale and unit."
          : 'Its values count as they did before.',
      submit: 'Undo',
      action: () => client.delete(`/values/corrections/${id}`),
    });
  const columns = [
    ['Point', ({ device, point }) => `${device} / ${point}`, 'text'],
    ['Correction', effect, 'text'],
    ['From', ({ from }) => moment(from)],
    ['Up to', ({ at, to }) => !at && moment(to)],
    ['Reason', ({ reason }) => reason, 'text'],
    can('configure') && buttonColumn((correction) => [['Undo', () => undo(correction)]]),
  ];
  const tools = html`${add && html`<button onClick=${add}>Correct values</button>`}
    ${can('configure') && html`<button onClick=${() => importValues(client)}>Import past values</button>`}`;
  return html`<${Card} title="Corrections" tools=${tools}>
    <${PagedTable} load=${(page) => client.get('/values/corrections', page)} limit=${10} columns=${columns} empty="No values are corrected." />
  <//>`;
}
