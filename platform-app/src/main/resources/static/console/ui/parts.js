import { words } from '../format.js';
import { html } from '../lib.js';

const TONES = {
  good: ['completed', 'succeeded', 'online', 'up', 'good', 'cleared', 'delivered'],
  busy: ['running', 'started', 'starting', 'info'],
  warn: ['paused', 'warning', 'uncertain', 'silent', 'stale', 'stopped', 'skipped'],
  bad: ['failed', 'offline', 'no-poller', 'down', 'bad', 'critical', 'active'],
};

export function badge(state) {
  const name = state.toLowerCase();
  return html`<span class="badge ${Object.keys(TONES).find((tone) => TONES[tone].includes(name)) ?? ''}">${words(name)}</span>`;
}

export const deviceBadge = (device) => badge(device.noPoller ? 'no-poller' : device.status);

export const Heading = ({ title, back, note, children }) =>
  html`<header class="heading">
    <div>
      ${back && html`<a class="back" href=${back[0]}>← ${back[1]}</a>`}
      <h1>${title}</h1>
      ${note && html`<p class="muted">${note}</p>`}
    </div>
    <div class="tools">${children}</div>
  </header>`;

export const Card = ({ title, tools, children }) =>
  html`<section class="card" aria-label=${title}>
    <header>
      <h2>${title}</h2>
      <div class="tools">${tools}</div>
    </header>
    ${children}
  </section>`;

export const Figure = ({ label, value, href, alert }) =>
  html`<${href ? 'a' : 'div'} class="figure ${alert ? 'alert' : ''}" href=${href}><span>${label}</span><strong>${value}</strong><//>`;

export const Empty = ({ children }) => html`<p class="empty">${children}</p>`;

const describe = ({ line, field, message }) => [[line && `line ${line}`, field].filter(Boolean).join(', '), message].filter(Boolean).join(': ');

export const Failure = ({ error }) =>
  error &&
  html`<div class="failure" role="alert">
    ${error.errors?.length > 1 ? html`<ul>${error.errors.map((one) => html`<li>${describe(one)}</li>`)}</ul>` : error.message}
  </div>`;

/** Shows a live result: its error, its data, or both while the data is stale. */
export const shown = ({ data, error }, show) =>
  html`<${Failure} error=${error} />${data ? show(data) : !error && html`<p class="empty" aria-busy="true">Loading…</p>`}`;

export const Search = ({ label, value, set }) =>
  html`<input type="search" aria-label=${label} placeholder=${label} value=${value} onInput=${(event) => set(event.target.value)} />`;

/** Options are values or [value, text] pairs. */
export const Choice = ({ label, options, value, set }) =>
  html`<select aria-label=${label} value=${value} onChange=${(event) => set(event.target.value)}>
    ${options.map((option) => [option].flat()).map(([one, text]) => html`<option value=${one}>${text ?? words(one)}</option>`)}
  </select>`;
