import { html } from '../lib.js';
import { can } from '../session.js';
import { ask } from '../ui/dialog.js';
import { Card } from '../ui/parts.js';
import { buttonColumn, PagedTable } from '../ui/table.js';

const moment = (time) => new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });

export const correct = (client, points) =>
  ask({
    title: 'Mark values as bad',
    text: 'Charts and figures then leave them out. They stay stored, and this can be undone.',
    fields: [
      { name: 'index', label: 'Point', options: points.map(({ device, point }, index) => [index, `${device} / ${point}`]), wide: true },
      { name: 'from', label: 'From', type: 'datetime-local', required: true },
      { name: 'to', label: 'Up to', type: 'datetime-local', required: true },
      { name: 'reason', label: 'Reason', required: true, wide: true },
    ],
    submit: 'Mark as bad',
    action: ({ index, ...body }) =>
      client.post('/values/corrections', { device: points[index].device, point: points[index].point, ...body }),
  });

export function Corrections({ client, add }) {
  const undo = ({ id, device, point }) =>
    ask({
      title: `Undo the correction of ${device} / ${point}?`,
      text: 'Its values count again.',
      submit: 'Undo',
      action: () => client.delete(`/values/corrections/${id}`),
    });
  const columns = [
    ['Point', ({ device, point }) => `${device} / ${point}`, 'text'],
    ['From', ({ from }) => moment(from)],
    ['Up to', ({ to }) => moment(to)],
    ['Reason', ({ reason }) => reason, 'text'],
    can('configure') && buttonColumn((correction) => [['Undo', () => undo(correction)]]),
  ];
  return html`<${Card} title="Corrections" tools=${add && html`<button onClick=${add}>Mark values as bad</button>`}>
    <${PagedTable} load=${(page) => client.get('/values/corrections', page)} limit=${10} columns=${columns} empty="No values are marked as bad." />
  <//>`;
}
