import { literal, stateOf } from '../../../format.js';
import { html } from '../../../lib.js';
import { ask } from '../../../ui/dialog.js';
import { groupAddress } from '../../task-groups/submit-file.js';

const numberOf = (value) => Number({ on: 1, active: 1, off: 0, inactive: 0 }[String(value).toLowerCase()] ?? value?.rawJSON ?? value);

/** A 32-bit float keeps about seven digits of what was written. */
const isSame = (written, read) =>
  literal(written) === literal(read) ||
  (read != null && Math.abs(numberOf(written) - numberOf(read)) <= 1e-6 * Math.abs(numberOf(written)));

const named = (point, value) => (stateOf(point, value) ? `${stateOf(point, value)} (${Number(value)})` : literal(value));

function outcome(point, item, { previous, readBack }) {
  const readings = `It was ${named(point, previous)} and now reads ${named(point, readBack)}.`;
  if (item.release) return html`<p>Released. ${readings}</p>`;
  if (readBack == null) return html`<p class="wrong">The device took the write, but the point could not be read afterwards.</p>`;
  if (isSame(item.value, readBack)) return html`<p>Written. ${readings}</p>`;
  const why = item.priority
    ? `A higher priority may override it. It stays at priority ${item.priority}, and takes effect once that is released.`
    : 'The device may have rounded it, limited it or not applied it yet.';
  return html`<p class="wrong">The device took ${named(point, item.value)}, but the point doesn't show it. ${readings} ${why}</p>`;
}

async function send(client, point, item, attempt) {
  const group = await client.submit([item], { action: 'point-write', name: 'Console write' }, [item, attempt]).catch((error) => {
    throw error.lost
      ? Object.assign(error, {
          message: "No reply came, so the value may have been written. Press the button again to find out: it won't be written twice.",
        })
      : error;
  });
  const route = `/task-groups/${group.id}`;
  const result = await client
    .get(route, { wait: '20s' })
    .then(async ({ finishedAt }) => finishedAt && (await client.get(`${route}/results`))[0])
    .catch(() => null);
  if (!result)
    return html`<p class="wrong">There is no outcome yet. The value may have been written, or may still be. <a href=${groupAddress(group)}>Follow the write.</a></p>`;
  if (result.status !== 'succeeded') throw new Error(result.error ?? 'The write was cancelled.');
  return outcome(point, item, result.response);
}

export function writePoint(client, device, point) {
  const bacnet = device.protocol === 'bacnet-ip';
  const range = point.min != null || point.max != null ? `From ${literal(point.min)} to ${literal(point.max)}.` : '';
  // The same value on another day is another write.
  const openedAt = Date.now();
  ask({
    title: `Write ${point.name}`,
    danger: true,
    fields: [
      {
        name: 'value',
        label: point.unit ? `Value (${point.unit})` : 'Value',
        type: point.type === 'string' ? 'text' : 'scalar',
        suggestions: point.states?.split('|').map((state) => state.replace(/^.*?=/, '')),
        required: true,
        hint: point.states?.replaceAll('|', ', ') ?? range,
        when: (form) => !form.release,
      },
      bacnet && { name: 'priority', label: 'Priority', type: 'number', required: true, value: point.writePriority ?? 16 },
      bacnet && { name: 'release', label: 'Release instead', type: 'checkbox' },
    ],
    review: {
      label: 'Review',
      async action({ release, ...write }, { settle }) {
        const asked = { device: device.name, point: point.name, ...write, ...(release && { release }) };
        const { requests } = await client.post('/task-groups/preview', [asked], { action: 'point-write' });
        const [{ value, error }] = requests[0].writes;
        if (error) throw Object.assign(new Error(error), { field: release ? undefined : 'value' });
        settle(release ? asked : { ...asked, value });
        return html`<p>
          This changes equipment. ${release ? `Release priority ${write.priority} of` : html`Write <b>${named(point, value)} ${point.unit}</b> to`} <b>${point.name}</b> on${' '}
          <b>${device.name}</b>? It last read ${named(point, point.latest?.value)}.
        </p>`;
      },
    },
    submit: 'Write to equipment',
    waiting: "Waiting for the device. The write is on its way, and can't be taken back here.",
    action: (item) => send(client, point, item, openedAt),
  });
}
