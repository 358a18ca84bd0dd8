import { api, path } from '../../api.js';
import { html } from '../../lib.js';
import { currentTenant } from '../../session.js';
import { ask } from '../../ui/dialog.js';
import { tenantField } from '../../ui/fields.js';
import { filePreviewer, Preview } from './item-file.js';

export const groupAddress = (group) => path`#/task-groups/${group.tenant}/${group.id}`;

export async function actionField(value) {
  const actions = currentTenant() ? await api().items('/actions') : [...(await api().items('/admin/actions')), { name: 'point-write' }];
  return {
    name: 'action',
    label: 'Action',
    options: [...new Set([...actions.map(({ name }) => name), value].filter(Boolean))],
    required: true,
    value,
  };
}

export const groupFields = async () => [
  await tenantField(),
  await actionField(),
  { name: 'name', label: 'Name' },
  { name: 'priority', label: 'Priority', options: ['low', 'normal', 'high'], value: 'normal' },
  { name: 'startAt', label: 'Start at', type: 'datetime-local', future: 'Leave it empty to send at once.' },
  { name: 'window', label: 'Send only during', hint: 'Such as Mon-Fri 08:00-18:00, Sat 09:00-12:00. Leave it empty for any hour.' },
  { name: 'timeZone', label: 'Time zone of those hours', value: Intl.DateTimeFormat().resolvedOptions().timeZone },
  { name: 'expireAfter', label: 'Give up after', hint: 'Such as 12h or 2d. Items that are not sent by then fail.' },
  { name: 'uniqueBy', label: 'Send once for each', hint: 'A column, such as email. Rows that repeat its value fail.' },
];

export async function submitFile() {
  const previewFile = filePreviewer();
  async function preview(values, { offer, settle }) {
    const { tenant, file, name, priority, startAt, onInvalid, pauseAtFailures, window: hours, expireAfter, uniqueBy } = values;
    const terms = { window: hours, timeZone: hours && values.timeZone, expireAfter, uniqueBy };
    const { parameters, preview: shown } = await previewFile(values, offer, { onInvalid, pauseAtFailures, ...terms });
    settle({ tenant, file, parameters: { ...parameters, name, priority, startAt, onInvalid, pauseAtFailures, ...terms } });
    return html`<${Preview} ...${shown} />`;
  }
  ask({
    title: 'Submit a file',
    fields: [
      ...(await groupFields()),
      { name: 'pauseAtFailures', label: 'Pause at failures', hint: 'A count of failed items, or a share such as 10%.' },
      {
        name: 'onInvalid',
        label: 'If rows are invalid',
        options: [
          ['refuse', 'Refuse the file'],
          ['skip', 'Run the others'],
        ],
      },
      {
        name: 'file',
        label: 'File',
        type: 'file',
        required: true,
        hint: 'An .xlsx workbook, or CSV, TSV, NDJSON or a JSON array, gzipped or not.',
      },
    ],
    review: { label: 'Preview', action: preview },
    submit: 'Submit',
    async action(values) {
      const { name, size, lastModified } = values.file;
      const group = await api(values.tenant)
        .submit(values.file, values.parameters, [name, size, lastModified])
        .catch((error) => {
          throw error.lost
            ? Object.assign(error, {
                message: 'No reply came, so the file may have been accepted. Submit it again: no item will go twice.',
              })
            : error;
        });
      location.hash = groupAddress(group);
    },
  });
}
