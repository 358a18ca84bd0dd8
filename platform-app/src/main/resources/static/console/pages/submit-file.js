import { api, path } from '../api.js';
import { count, literal, plural } from '../format.js';
import { html } from '../lib.js';
import { currentTenant } from '../session.js';
import { ask } from '../ui/dialog.js';
import { faultsOf } from '../ui/faults.js';
import { charsetField, decimalField, tenantField } from '../ui/fields.js';
import { Table } from '../ui/table.js';
import { Requests } from './action-trial.js';

export const groupAddress = (group) => path`#/task-groups/${group.tenant}/${group.id}`;

/** Each is offered once a refusal names it. */
export const FILE_SETTINGS = [
  { ...charsetField, namedBy: /state its charset/ },
  { ...decimalField, namedBy: /decimal=point/ },
  { name: 'dateOrder', label: 'Dates start with', options: ['', ['dmy', 'The day'], ['mdy', 'The month']], namedBy: /dateOrder=dmy/ },
];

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

/** A column's select holds the whole pair, so that a field's name needn't be a form's. */
const parametersOf = ({ tenant, file, map = {}, ...rest }) => ({ ...rest, map: Object.values(map).join(',') });

function fileFields({ sheets, columns, fields }) {
  const has = (names, name) => names.some((other) => other.toLowerCase() === name.toLowerCase());
  const spare = columns.filter((column) => column && !column.includes(',') && !column.startsWith('sluice_') && !has(fields, column));
  const mapping = (field, at) =>
    spare.length > 0 &&
    !has(columns, field) && {
      name: `map.${at}`,
      label: `Column for ${field}`,
      options: ['', ...spare.map((column) => [`${field}:${column}`, column])],
    };
  return [sheets.length > 1 && { name: 'sheet', label: 'Sheet', options: sheets }, ...fields.map(mapping)].filter(Boolean);
}

function Preview({ total, items, requests = [], invalid, errors }) {
  return html`<p>The file has ${plural(total, 'item')}. It starts with:</p>
    <${Table} rows=${items.map((item) => ({ item }))} columns=${[['Item', ({ item }) => literal(item), 'code']]} empty="No valid row." />
    ${
      invalid &&
      html`<p>${count(invalid)} of them are invalid, and will be listed as failed:</p>
      <ul class="failure">${faultsOf({ errors, aboutFile: true }, FILE_SETTINGS).map(({ text }) => html`<li>${text}</li>`)}</ul>`
    }
    ${requests.length > 0 && html`<p>Its first requests:</p><${Requests} requests=${requests} />`}`;
}

async function preview(values, { offer }) {
  const { name, priority, startAt, ...parameters } = parametersOf(values);
  const send = (route) => api(values.tenant).post(route, values.file, parameters);
  let shape = [];
  let refusal = '';
  try {
    shape = fileFields(await send('/task-groups/columns'));
    return html`<${Preview} ...${await send('/task-groups/preview')} />`;
  } catch (error) {
    refusal = JSON.stringify(error.errors ?? error.message);
    throw error;
  } finally {
    offer([...shape, ...FILE_SETTINGS.filter((remedy) => values[remedy.name] || remedy.namedBy.test(refusal))]);
  }
}

export async function submitFile() {
  ask({
    title: 'Submit a file',
    fields: [
      await tenantField(),
      await actionField(),
      { name: 'name', label: 'Name' },
      { name: 'priority', label: 'Priority', options: ['low', 'normal', 'high'], value: 'normal' },
      { name: 'startAt', label: 'Start at', type: 'datetime-local', future: 'Leave it empty to send at once.' },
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
        .submit(values.file, parametersOf(values), [name, size, lastModified])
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
