import { count, plural, timeZone } from '../../format.js';
import { html } from '../../lib.js';
import { ask } from '../../ui/dialog.js';
import { FILE_SETTINGS, remedies } from '../../ui/file-settings.js';
import { Table } from '../../ui/table.js';
import { warningList } from './points/forms.js';

const SHOWN = 20;

const moment = (time) => new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

const COLUMNS = [
  ['Point', ({ device, point, created }) => html`${device} / ${point}${created && html`<small class="wrong">A new point</small>`}`, 'text'],
  ['Values', ({ values }) => count(values), 'number'],
  ['From', ({ from }) => moment(from)],
  ['To', ({ to }) => moment(to)],
];

const summary = ({ values, points, warnings }, what) =>
  html`<p>${plural(values, 'value')} of ${plural(points.length, 'point')} ${what}.</p>
    <${Table} rows=${points.slice(0, SHOWN)} columns=${COLUMNS} />${warningList(warnings)}`;

export function importValues(client, device) {
  const send = ({ file, ...parameters }) => client.post('/values/imports', file, { device, ...parameters });
  const check = (values, { offer }) =>
    send({ ...values, dryRun: true }).then(
      (reply) => summary(reply, 'would be imported'),
      (error) => {
        offer(remedies(FILE_SETTINGS, values, error));
        throw error;
      },
    );
  ask({
    title: device ? `Import past values of ${device}` : 'Import past values',
    text: 'The table has the columns device, point, at and value, or at and a column for each point. The values raise no alarm.',
    fields: [
      { name: 'file', label: 'File', type: 'file', required: true, hint: 'CSV or .xlsx.' },
      !device && { name: 'device', label: 'Device', hint: 'If the file names none.' },
      { name: 'timeZone', label: 'Time zone of the file', value: timeZone, hint: 'For times that have no offset.' },
      { name: 'sheet', label: 'Sheet', hint: 'The first, unless stated.' },
      {
        name: 'map',
        label: 'Column mapping',
        wide: true,
        hint: 'For columns with other names, such as at:Read on,energy:Total kWh,ignore:Notes.',
      },
      { name: 'replace', label: 'Replace what the points hold in that time. This can be undone', type: 'checkbox', wide: true },
    ],
    review: { label: 'Dry run', action: check },
    submit: 'Import',
    action: (values) => send(values).then((reply) => summary(reply, 'are imported')),
  });
}
