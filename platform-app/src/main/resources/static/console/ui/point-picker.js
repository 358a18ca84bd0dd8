import { api, path } from '../api.js';
import { labelText } from '../format.js';
import { html, useState } from '../lib.js';
import { useLive } from '../live.js';

const SUGGESTED = 50;
const RARELY = 60_000;

function useNames(tenant, route, typed) {
  const q = typed.replaceAll('*', '').trim();
  const load = async () => (route ? (await api(tenant).items(route, { q, limit: SUGGESTED })).map(({ name }) => name) : []);
  return useLive(load, [tenant, route, q], RARELY).data;
}

/** Two inputs that suggest what exists. Only one that is in use asks, since a form may hold hundreds. */
export function PointInputs({ tenant, name, labels, given = {}, required, onInput }) {
  const [{ device = '', point = '', active }, set] = useState(given);
  const devices = useNames(tenant, active && '/devices', device);
  const known = devices?.includes(device.trim());
  const points = useNames(tenant, known && path`/devices/${device.trim()}/points`, point);
  const input = (part, value, choices, index) =>
    html`<input name="${name}:${part}" aria-label=${labels[index]} placeholder=${part} list=${active && `${labels[index]} names`} autocomplete="off" required=${required} value=${value}
        onFocus=${() => set((old) => ({ ...old, active: true }))}
        onInput=${({ target }) => (set((old) => ({ ...old, [part]: target.value, active: true })), onInput?.())} />
      <datalist id="${labels[index]} names">${choices?.map((one) => html`<option value=${one} />`)}</datalist>`;
  const isMissing = (value, choices) => active && value.trim() && !value.includes('*') && choices?.length === 0;
  const missing = (isMissing(device, devices) && `device ${device}`) || (known && isMissing(point, points) && `point ${point}`);
  return html`${input('device', device, devices, 0)}${input('point', point, points, 1)}${missing && html`<small class="wrong wide">There is no ${missing} yet.</small>`}`;
}

export function PointRows({ name, value, tenant }) {
  const [count, setCount] = useState(value.length + 1);
  const row = (at) =>
    html`<${PointInputs} key=${at} tenant=${tenant} name=${name} labels=${[`Device ${at + 1}`, `Point ${at + 1}`]} given=${value[at]} onInput=${() => setCount(Math.max(count, at + 2))} />
      <input name="${name}:labels" aria-label="Labels ${at + 1}" placeholder="labels" autocomplete="off" defaultValue=${labelText(value[at]?.labels)} />`;
  return html`<div class="pairs triples">${Array.from({ length: count }, (_, at) => row(at))}</div>`;
}

function labelsIn(text, field) {
  const pairs = text
    .split(/;(?=\s*\w+:)/)
    .filter((pair) => pair.trim())
    .map((pair) =>
      pair
        .match(/^([^:]+):(.+)$/)
        ?.slice(1)
        .map((part) => part.trim()),
    );
  if (pairs.includes(undefined)) throw Object.assign(new Error('Write a label like building:b01.'), { field });
  return pairs.length ? Object.fromEntries(pairs) : undefined;
}

/** A row with neither a device nor labels is left out, and one with no point means all. */
export function readPoints({ name }, form) {
  const [points, labels] = [form.getAll(`${name}:point`), form.getAll(`${name}:labels`)];
  return form
    .getAll(`${name}:device`)
    .map((device, at) => ({
      device: device.trim() || undefined,
      point: points[at].trim() || '*',
      labels: labelsIn(labels[at] ?? '', name),
    }))
    .filter((row) => row.device || row.labels);
}
