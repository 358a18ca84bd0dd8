import { api } from '../api.js';
import { html } from '../lib.js';
import { currentTenant } from '../session.js';
import { parse } from '../transport.js';
import { nest, Pairs, readPairs } from './pairs.js';
import { PointRows, readPoints } from './point-picker.js';

// A field is {name, label, type, value, options, suggestions, hint, required, fixed, when}. Blank ones are left out of a form's
// values, and a name such as a.b makes an object. `when` takes what the form holds, by name, and says whether the field is shown.
// `names` marks the one that names the thing, `stored` a secret that can be removed, and `future` a time that must be ahead.
// A field that is left untouched gives back its `value`, which its control may not be able to hold. A new `key` resets it.

const WIDE = ['json', 'checks', 'file', 'pairs', 'lines', 'points'];

const pairsOf = (options) => options.map((one) => [one].flat());
/** A stored value stays among the choices, or saving would replace it. */
const withChosen = (options, value) => [
  ...pairsOf(options),
  ...[value ?? []]
    .flat()
    .filter((one) => one !== '' && !pairsOf(options).some(([known]) => known === one))
    .map((one) => [one]),
];
const wrong = ({ name, label }, text) => Object.assign(new Error(`${label}: ${text}`), { field: name });

function control(field) {
  const { name, type = 'text', value, options, suggestions, required, fixed, faults } = field;
  const common = { name, id: `field-${name}`, required, readOnly: fixed, 'aria-invalid': faults.length > 0 };
  if (type === 'pairs') return html`<${Pairs} ...${field} />`;
  if (type === 'points') return html`<${PointRows} ...${field} tenant=${field.tenant ?? field.form.tenant} />`;
  if (type === 'checks') {
    return html`<div class="checks" role="group" aria-label=${field.label}>
      ${withChosen(options, value).map(([one, text]) => html`<label class="check"><input type="checkbox" name=${name} value=${one} defaultChecked=${value?.includes(one)} />${text ?? one}</label>`)}
    </div>`;
  }
  if (options)
    return html`<select ...${common}>${withChosen(options, value).map(([one, text]) => html`<option value=${one} defaultSelected=${one === value}>${text ?? (one || '–')}</option>`)}</select>`;
  if (type === 'lines') return html`<textarea ...${common} rows="5" defaultValue=${value ?? ''}></textarea>`;
  if (type === 'checkbox') return html`<input type="checkbox" ...${common} defaultChecked=${value} />`;
  if (type === 'json') return html`<textarea ...${common} rows="3" defaultValue=${value == null ? '' : JSON.stringify(value)}></textarea>`;
  return html`<input type=${type === 'scalar' ? 'text' : type} step="any" autocomplete="off" list=${suggestions && `${name}-names`} ...${common} defaultValue=${value?.rawJSON ?? value ?? ''} />
    ${suggestions && html`<datalist id="${name}-names">${suggestions.map((one) => html`<option value=${one} />`)}</datalist>`}`;
}

export function Field(field) {
  if (field.type === 'heading') return !field.hidden && html`<h3 class="field wide">${field.label}</h3>`;
  return html`<fieldset class="field ${field.wide || WIDE.includes(field.type) ? 'wide' : ''}" hidden=${field.hidden} disabled=${field.hidden}>
    <label for="field-${field.name}">${field.label}</label>
    <div>${control(field)}</div>
    ${field.stored && html`<small>Blank keeps the present one. <label class="check"><input type="checkbox" name="${field.name}:remove" />Remove it</label></small>`}
    ${field.faults.map(({ text }) => html`<small class="wrong" role="alert">${text}</small>`)}
    ${field.hint && html`<small>${field.hint}</small>`}
  </fieldset>`;
}

function readTime(field, text) {
  const time = new Date(text);
  if (field.future && time < Date.now()) throw wrong(field, `that time has passed. ${field.future}`);
  return time.toISOString();
}

function read(field, form) {
  const { name, type } = field;
  if (type === 'heading') return undefined;
  if (type === 'pairs') return readPairs(field, form);
  if (type === 'points') return readPoints(field, form);
  if (type === 'checks') return form.getAll(name);
  const value = form.get(name);
  if (type === 'checkbox') return value !== null;
  if (value === '') return form.has(`${name}:remove`) ? null : undefined;
  if (type === 'number') return Number(value);
  if (type === 'datetime-local') return readTime(field, value);
  if (type === 'scalar') return /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(value.trim()) ? parse(value) : value;
  try {
    return type === 'json' ? parse(value) : field.names ? value.trim() : value;
  } catch (error) {
    throw wrong(field, error.message);
  }
}

/** What the controls of a field hold, as text to compare. */
export const contentOf = ({ name }, form) => JSON.stringify([...form].filter(([key]) => key === name || key.startsWith(`${name}:`)));

export function readFields(fields, element, isUntouched) {
  const form = new FormData(element);
  const keepsValue = (field) => field.value != null && (!field.options || field.type === 'checks') && isUntouched(field, form);
  return nest(
    fields.map((field) => [field.name, keepsValue(field) ? field.value : read(field, form)]).filter(([, value]) => value !== undefined),
  );
}

/** A browser refuses to read a file that has changed since it was chosen, and reports that as a failure of the network. */
export async function checkFiles(fields, element) {
  for (const field of fields.filter(({ type }) => type === 'file')) {
    const input = element.elements[field.name];
    const [file] = input.files;
    await file
      ?.slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        input.value = '';
        throw wrong(field, `${file.name} has changed since you chose it. Choose it again.`);
      });
  }
}

export const nameField = (existing, name = 'name', label = 'Name') => ({
  name,
  label,
  names: true,
  required: true,
  fixed: Boolean(existing),
  value: existing?.[name],
});

/** The fields that name a new or an existing resource. An admin who looks at all tenants is asked for one. */
export const identityFields = async (existing) => [!existing && (await tenantField()), nameField(existing)];

export const tenantNames = () => api('').names('/admin/tenants');

export async function tenantField() {
  if (currentTenant()) return null;
  const options = await tenantNames();
  return { name: 'tenant', label: 'Tenant', options, required: true, hint: options.length ? '' : 'Create a tenant in Settings first.' };
}

export const pointsField = (existing) => ({
  name: 'points',
  label: 'Points',
  type: 'points',
  tenant: existing?.tenant,
  value: existing?.points ?? [{ device: '*', point: '*' }],
  hint: '* matches any text. Labels, such as building:b01; kind:meter, narrow a row to the devices that have them.',
});

export const labelsField = (value) => ({ name: 'labels', label: 'Labels', type: 'pairs', value, examples: ['building', 'b01'] });
