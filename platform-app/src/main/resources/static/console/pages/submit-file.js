import { api, path } from '../api.js';
import { count, literal } from '../format.js';
import { html } from '../lib.js';
import { currentTenant } from '../session.js';
import { ask } from '../ui/dialog.js';
import { tenantField } from '../ui/fields.js';
import { Failure } from '../ui/parts.js';
import { Table } from '../ui/table.js';
import { Requests } from './action-trial.js';

export const groupAddress = (group) => path`#/task-groups/${group.tenant}/${group.id}`;

/** Each is offered once a refusal names it. */
const REMEDIES = [
  { name: 'charset', label: 'Character set', options: ['', 'windows-1252', 'windows-1250', 'windows-1251', 'macintosh', 'Shift_JIS', 'GB18030'], namedBy: /state its charset/, hint: 'The file is not UTF-8. Excel in Western Europe and America saves windows-1252.' },
  { name: 'decimal', label: 'Decimal mark', options: ['', ['point', 'A point: 1,250.5'], ['comma', 'A comma: 1.250,5']], namedBy: /decimal=point/ },
  { name: 'dateOrder', label: 'Dates start with', options: ['', ['dmy', 'The day'], ['mdy', 'The month']], namedBy: /dateOrder=dmy/ },
];

export async function actionField(value) {
  const actions = currentTenant() ? await api().items('/actions') : [...(await api().items('/admin/actions')), { name: 'point-write' }];
  return { name: 'action', label: 'Action', options: [...new Set([...actions.map(({ name }) => name), value].filter(Boolean))], required: true, value };
}

/** A column's select holds the whole pair, so that a field's name needn't be a form's. */
const parametersOf = ({ tenant, file, map = {}, ...rest }) => ({ ...rest, map: Object.values(map).join(',') });

function fileFields({ sheets, columns, fields }) {
  const has = (names, name) => names.some((other) => other.toLowerCase() === name.toLowerCase());
  const spare = columns.filter((column) => column && !column.includes(',') && !column.startsWith('sluice_') && !has(fields, column));
  const mapping = (field, at) =>
    spare.length > 0 && !has(columns, field) && { name: `map.${at}`, label: `Column for ${field}`, options: ['', ...spare.map((column) => [`${field}:${column}`, column])] };
  return [sheets.length > 1 && { name: 'sheet', label: 'Sheet', options: sheets }, ...fields.map(mapping)].filter(Boolean);
}

function Preview({ total, items, requests = [], invalid, errors }) {
  return html`<p>The file has ${count(total)} items. It starts with:</p>
    <${Table} rows=${items.map((item) => ({ item }))} columns=${[['Item', ({ item }) => literal(item), 'code']]} empty="No valid row." />
    ${invalid && html`<p>${count(invalid)} of them are invalid, and will be listed as failed:</p>
      <${Failure} error=${{ errors, message: `line ${errors[0].line}: ${errors[0].message}` }} />`}
    ${requests.length > 0 && html`<p>Its first requests:</p><${Requests} requests=${requests} />`}`;
}

async function preview(values, offer) {
  const { name, priority, startAt, ...parameters } = parametersOf(values);
  const send = (route) => api(values.tenant).post(route, values.file, parameters);
  let shape = [];
  let refusal = '';
  try {
    shape = fileFields(await send('/task-groups/columns'));
    return html`<${Preview} ...${await send('/task-groups/preview')} />`;
  } catch (error) {
    refusal = error.message;
    throw error;
  } finally {
    offer([...shape, ...REMEDIES.filter((remedy) => values[remedy.name] || remedy.namedBy.test(refusal))]);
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
      { name: 'startAt', label: 'Start at', type: 'datetime-local' },
      { name: 'pauseAtFailures', label: 'Pause at failures', hint: 'A count of failed items, or a share such as 10%.' },
      { name: 'onInvalid', label: 'If rows are invalid', options: [['refuse', 'Refuse the file'], ['skip', 'Run the others']] },
      { name: 'file', label: 'File', type: 'file', required: true, hint: 'An .xlsx workbook, or CSV, TSV, NDJSON or a JSON array, gzipped or not.' },
    ],
    review: { label: 'Preview', action: preview },
    submit: 'Submit',
    async action(values) {
      location.hash = groupAddress(await api(values.tenant).post('/task-groups', values.file, parametersOf(values)));
    },
  });
}
