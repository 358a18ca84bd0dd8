import { api, path } from '../../api.js';
import { html } from '../../lib.js';
import { useLive } from '../../live.js';
import { currentTenant } from '../../session.js';
import { ask } from '../../ui/dialog.js';
import { labelsField } from '../../ui/fields.js';
import { Choice } from '../../ui/parts.js';

/** It is there once the tenant has labels. */
export function LabelChoice({ value, set }) {
  const labels = useLive(async () => (currentTenant() ? api().items('/labels') : []), [], 30_000).data ?? [];
  const options = labels.map((label) => `${label.name}:${label.value}`).map((text) => [text, text]);
  return options.length > 0 && html`<${Choice} label="Show label" options=${[['', 'Any label'], ...options]} value=${value} set=${set} />`;
}

export async function editLabels(client, name) {
  const device = await client.get(path`/devices/${name}`);
  ask({
    title: `Labels of ${name}`,
    text: 'Rules, subscriptions, boards and limited keys follow them at once.',
    fields: [labelsField(device.labels)],
    action: ({ labels = {} }) => client.save(path`/devices/${name}`, { ...device, labels }, device),
  });
}

export const rename = (client, device) =>
  ask({
    title: `Rename ${device.name}`,
    text: 'It keeps its history, and rules, expressions, boards and reports follow. Programs that push or write to it need the new name.',
    fields: [{ name: 'name', label: 'New name', names: true, required: true, value: device.name, wide: true }],
    submit: 'Rename',
    async action(body) {
      location.hash = path`#/devices/${device.tenant}/${(await client.post(path`/devices/${device.name}/rename`, body)).name}`;
    },
  });
