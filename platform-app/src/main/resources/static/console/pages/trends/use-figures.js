import { path } from '../../api.js';
import { figure } from '../../format.js';
import { html } from '../../lib.js';
import { can } from '../../session.js';
import { ask } from '../../ui/dialog.js';

// What a point used in a day or a month, with all that a reader must know about the figure.

const FLAGS = {
  partial: 'only a part of it',
  gap: 'a gap crosses its start or end',
  restart: 'the counter started again',
  strays: 'stray readings were left out',
  break: 'a jump was not counted',
};
const HARMLESS = ['restart', 'strays'];
const WHOLE = 0.99;

export const COUNTER_KINDS = [
  ['lifetime', 'It only rises, as a meter does'],
  ['resetting', 'It goes back to 0, as a daily total does'],
];

/** Kilowatts give kWh, and m³/h gives m³. */
export const timesHours = (unit) =>
  unit && (unit.endsWith('/h') ? unit.slice(0, -2) : unit + (/^[kmMG]?(W|VA|var|A)$/.test(unit) ? 'h' : '·h'));

export function use(item, aggregate) {
  const notes = item.flags
    .filter((flag) => FLAGS[flag])
    .map((flag) => html`<small class=${HARMLESS.includes(flag) ? '' : 'wrong'}>${FLAGS[flag]}</small>`);
  if (item.flags.includes('doubtful')) return html`<small class="wrong">doubtful</small>`;
  if (item[aggregate] == null) return item.note && html`<small class="wrong">the unit changed</small>`;
  const missing = item.coverage < WHOLE && html`<small class="wrong">values for ${Math.floor(100 * item.coverage)}% of the time</small>`;
  return html`${figure(item[aggregate], aggregate === 'integral' ? timesHours(item.unit) : item.unit)}${notes}${missing}`;
}

async function askKind(client, { device, point }) {
  const { template } = await client.get(path`/devices/${device}`);
  ask({
    title: `How does ${device} / ${point} count?`,
    text: template && `This is saved in the template ${template}, for all its devices.`,
    fields: [{ name: 'counter', label: 'Counter', options: ['', ...COUNTER_KINDS], required: true, wide: true }],
    action: (body) =>
      client.patch(template ? path`/device-templates/${template}/points` : path`/devices/${device}/points`, body, { point }),
  });
}

/** Asks about each point that has a doubtful figure. */
export function Doubts({ client, items, showIntegral }) {
  const doubtful = new Map(items.filter(({ flags }) => flags.includes('doubtful')).map((item) => [`${item.device}/${item.point}`, item]));
  return [...doubtful].slice(0, 8).map(
    ([name, item]) => html`<div class="tools chosen" role="status">
      <span class="wrong">${name}: ${item.note.startsWith('A point in') ? `${item.unit} is not counted up, so it has no use to read off.` : 'its readings could mean more than one thing.'}</span>
      ${can('configure') && !item.device.includes(':') && html`<button class="small" onClick=${() => askKind(client, item)}>Say how it counts</button>`}
      <button class="small" onClick=${showIntegral}>Show value × hours</button>
    </div>`,
  );
}
