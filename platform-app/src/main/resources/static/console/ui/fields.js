import { api, parse } from '../api.js';
import { html } from '../lib.js';
import { currentTenant } from '../session.js';
import { nest, Pairs, readPairs } from './pairs.js';

// A field is {name, label, type, value, options, hint, required, fixed, when}. Blank ones are left out of a form's values, and a
// name such as a.b makes an object. `when` takes what the form holds, by name, and says whether the field is shown.

function control({ name, type = 'text', value, options, required, fixed }) {
  const common = { name, id: `field-${name}`, required, readOnly: fixed };
  if (type === 'checks') {
    return options.map((one) => html`<label class="check"><input type="checkbox" name=${name} value=${one} defaultChecked=${value.includes(one)} />${one}</label>`);
  }
  if (options) return html`<select ...${common}>${options.map((one) => [one].flat()).map(([one, text]) => html`<option value=${one} defaultSelected=${one === value}>${text ?? (one || '–')}</option>`)}</select>`;
  if (type === 'lines') return html`<textarea ...${common} rows="5" defaultValue=${value ?? ''}></textarea>`;
  if (type === 'checkbox') return html`<input type="checkbox" ...${common} defaultChecked=${value} />`;
  if (type === 'json') return html`<textarea ...${common} rows="3" defaultValue=${value == null ? '' : JSON.stringify(value)}></textarea>`;
  const shownValue = type === 'list' ? value?.join(', ') : (value?.rawJSON ?? value);
  const inputType = type === 'list' || type === 'scalar' ? 'text' : type;
  return html`<input type=${inputType} step="any" autocomplete="off" ...${common} defaultValue=${shownValue ?? ''} />`;
}

export function Field(field) {
  if (field.type === 'heading') return html`<h3 class="field wide">${field.label}</h3>`;
  return html`<div class="field ${field.wide || ['json', 'checks', 'file', 'pairs', 'lines'].includes(field.type) ? 'wide' : ''}">
    <label for="field-${field.name}">${field.label}</label>
    <div>${field.type === 'pairs' ? html`<${Pairs} ...${field} />` : control(field)}</div>
    ${field.hint && html`<small>${field.hint}</small>`}
  </div>`;
}

function read(field, form) {
  const { name, label, type } = field;
  if (type === 'heading') return undefined;
  if (type === 'pairs') return readPairs(field, form);
  const value = form.get(name);
  if (type === 'checks') return form.getAll(name);
  if (type === 'checkbox') return value !== null;
  if (value === '') return undefined;
  if (type === 'number') return Number(value);
  if (type === 'list') return value.split(',').map((one) => one.trim()).filter(Boolean);
  if (type === 'datetime-local') return new Date(value).toISOString();
  if (type === 'scalar') return /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(value.trim()) ? parse(value) : value;
  try {
    return type === 'json' ? parse(value) : value;
  } catch (error) {
    throw new Error(`${label}: ${error.message}`);
  }
}

export function readFields(fields, element) {
  const form = new FormData(element);
  return nest(fields.map((field) => [field.name, read(field, form)]).filter(([, value]) => value !== undefined));
}

/** The fields that name a new or an existing resource. An admin who looks at all tenants is asked for one. */
export async function identityFields(existing) {
  return [!existing && (await tenantField()), { name: 'name', label: 'Name', required: true, fixed: Boolean(existing), value: existing?.name }];
}

export async function tenantField() {
  if (currentTenant()) return null;
  const options = (await api('').items('/admin/tenants')).map(({ name }) => name);
  return { name: 'tenant', label: 'Tenant', options, required: true, hint: options.length ? '' : 'Create a tenant in Settings first.' };
}

export const pointsField = (existing) => ({
  name: 'points', label: 'Points', type: 'json', required: true, value: existing?.points ?? [{ device: '*', point: '*' }], hint: '* matches any text.',
});
