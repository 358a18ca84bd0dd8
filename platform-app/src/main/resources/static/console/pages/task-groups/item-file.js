import { api } from '../../api.js';
import { count, literal, plural } from '../../format.js';
import { html } from '../../lib.js';
import { faultsOf } from '../../ui/faults.js';
import { FILE_SETTINGS, remedies } from '../../ui/file-settings.js';
import { Table } from '../../ui/table.js';
import { Requests } from '../settings/actions/trial.js';

// Previews a file of items, for the forms that submit one and that schedule one.

const SHOWN = 20;

const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

/** A form's names make objects of their dots. */
const slotOf = (field) => encodeURIComponent(field).replaceAll('.', '%2E');

/** For each field its column: the chosen one if the sheet has it, or else the one of its own name. */
function mapping({ columns, fields }, chosen = {}) {
  const usable = columns.filter((column) => column && !column.startsWith('sluice_'));
  return fields.map((field) => {
    const namesake = usable.find((column) => column === field) ?? usable.find((column) => column.toLowerCase() === field.toLowerCase());
    const column = usable.includes(chosen[slotOf(field)]) ? chosen[slotOf(field)] : namesake;
    return { field, column, namesake, usable };
  });
}

/** Each select is made anew when its choices change, so that it shows what the preview used. */
function shapeFields({ sheets, sheet }, mapped) {
  const select = (name, label, options, value) => ({ name, label, options, value, key: JSON.stringify([name, options, value]) });
  return [
    sheets.length > 1 && select('sheet', 'Sheet', sheets, sheet),
    ...mapped.map(
      ({ field, column, namesake, usable }) =>
        usable.some((other) => other !== namesake) &&
        select(`map.${slotOf(field)}`, `Column for ${field}`, namesake ? usable : ['', ...usable], column),
    ),
  ].filter(Boolean);
}

const pairs = (mapped) =>
  mapped.some(({ column, namesake }) => column !== namesake)
    ? mapped
        .filter(({ column }) => column)
        .map(({ field, column }) => `${quoted(field)}:${quoted(column)}`)
        .join(',')
    : undefined;

/** Gives a function for a form's review. That resolves with the preview, and with the parameters that gave it. */
export function filePreviewer() {
  let known = { file: null, fields: [] };
  return async (values, offer, more) => {
    const { tenant, file, action } = values;
    const reading = { action, sheet: values.sheet, ...Object.fromEntries(FILE_SETTINGS.map(({ name }) => [name, values[name]])) };
    const send = (route, parameters) => api(tenant).post(`/task-groups/${route}`, file, parameters);
    let refusal;
    try {
      // The sheets stay on offer when the chosen one is refused.
      known = known.file === file ? known : { file, fields: [] };
      const shape = await send('columns', reading);
      const mapped = mapping(shape, values.map);
      known.fields = shapeFields(shape, mapped);
      const parameters = { ...reading, sheet: shape.sheet, map: pairs(mapped) };
      return { parameters, preview: await send('preview', { ...parameters, ...more }) };
    } catch (error) {
      refusal = error;
      throw error;
    } finally {
      offer([...known.fields, ...remedies(FILE_SETTINGS, values, refusal)]);
    }
  };
}

export function Preview({ total, items, requests = [], invalid, errors, more }) {
  const whole = { undefined: 'The file', false: 'The source', true: 'The source has more pages, and the first' }[more];
  return html`<p>${whole} has ${plural(total, 'item')}. It starts with:</p>
    <${Table} rows=${items.slice(0, SHOWN).map((item) => ({ item }))} columns=${[['Item', ({ item }) => literal(item), 'code']]} empty="No valid row." />
    ${
      invalid &&
      html`<p>${count(invalid)} of them are invalid, and will be listed as failed:</p>
        <ul class="failure">${faultsOf({ errors, aboutFile: true }, FILE_SETTINGS).map(({ text }) => html`<li>${text}</li>`)}</ul>`
    }
    ${requests.length > 0 && html`<p>Its first requests:</p><${Requests} requests=${requests} />`}`;
}
