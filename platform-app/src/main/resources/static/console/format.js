import { html } from './lib.js';

export const count = (number) => number?.toLocaleString('en-US', { maximumFractionDigits: number < 10 ? 1 : 0 }) ?? '–';
/** A measured number, with all the digits that mean something. */
export const figure = (number, unit) =>
  number == null
    ? '–'
    : `${number.toLocaleString('en-US', { maximumSignificantDigits: Math.abs(number) < 1e4 ? 7 : 12 })}${unit ? ` ${unit}` : ''}`;

export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const words = (name) => name.replaceAll('-', ' ');

/** A value or item exactly as it is. */
export const literal = (value) => (value == null ? '–' : typeof value === 'string' ? value : JSON.stringify(value));

/** The name that a point's states, such as 0=Off|1=On, give to a value. */
export const stateOf = (point, value) =>
  ['number', 'boolean'].includes(typeof value)
    ? point.states
        ?.split('|')
        .find((state) => state.startsWith(`${Number(value)}=`))
        ?.replace(/^.*?=/, '')
    : undefined;

export const labelText = (labels = {}) =>
  Object.entries(labels)
    .map((label) => label.join(':'))
    .join('; ');

export const patterns = (points) =>
  points.map(({ device, point, labels }) => `${device} / ${point}${labels ? ` (${labelText(labels)})` : ''}`).join(', ');

export function span(millis) {
  const seconds = Math.round(millis / 1000);
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (seconds < 90) return `${seconds} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export function ago(time) {
  if (!time) return '–';
  const age = Date.now() - Date.parse(time);
  const text = Math.abs(age) < 2000 ? 'now' : age > 0 ? `${span(age)} ago` : `in ${span(-age)}`;
  return html`<time datetime=${time} title=${new Date(time).toLocaleString()}>${text}</time>`;
}

export function clockOffset(millis) {
  if (millis == null) return '–';
  return Math.abs(millis) < 1000
    ? 'right'
    : html`<span class="wrong" title="Sluice goes by PostgreSQL's clock all the same.">${span(Math.abs(millis))} ${millis > 0 ? 'ahead' : 'behind'}</span>`;
}

/** An actor, with its key's name in place of its id. */
export const who = (actor, keyName) =>
  keyName ? html`<span title=${actor}>${actor.replace(/[0-9a-f-]{36}$/, () => `“${keyName}”`)}</span>` : actor;
