import { ago, words } from '../format.js';
import { html, useEffect, useRef, useState } from '../lib.js';
import { session } from '../session.js';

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

/** Scrolls an element into view when it appears, and whenever `key` changes. */
export function useReveal(key) {
  const element = useRef();
  useEffect(() => void (key && element.current?.scrollIntoView({ block: 'nearest' })), [key]);
  return element;
}

/** `opened` names what a click has just opened in it. */
export const Card = ({ title, tools, opened, children }) =>
  html`<section class="card" aria-label=${title} ref=${useReveal(opened)}>
    <header>
      <h2>${title}</h2>
      <div class="tools">${tools}</div>
    </header>
    ${children}
  </section>`;

/** A button that may have taken another's place under the pointer, and so ignores a click that was meant for that one. */
export function Deliberate({ disabled, children, ...button }) {
  const [armed, arm] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => arm(true), 700);
    return () => clearTimeout(timer);
  }, []);
  return html`<button type="button" disabled=${disabled || !armed} ...${button}>${children}</button>`;
}

export function Figure({ label, value, href, alert, stale, note }) {
  const old = stale || session.down.length > 0;
  return html`<${href ? 'a' : 'div'} class="figure ${alert ? 'alert' : ''} ${old ? 'stale' : ''}" href=${href}>
    <span>${label}</span><strong>${value}</strong>${(old || note) && html`<small>${old ? 'May be out of date' : note}</small>`}
  <//>`;
}

export const Empty = ({ children }) => html`<p class="empty">${children}</p>`;

export const Failure = ({ error }) => error && html`<div class="failure" role="alert">${error.message}</div>`;

/** Shows a live result: its error, its data, or both while the data is stale. */
export const shown = ({ data, error, stale, at }, show) =>
  html`<${Failure} error=${error} />
    ${data && stale && html`<p class="stale-note">Out of date. This is from ${ago(at)}.</p>`}
    ${data ? html`<div class="live ${stale ? 'stale' : ''}">${show(data)}</div>` : !error && html`<p class="empty" aria-busy="true">Loading…</p>`}`;

export const Search = ({ label, value, set }) =>
  html`<input type="search" aria-label=${label} placeholder=${label} value=${value} onInput=${(event) => set(event.target.value)} />`;

/** Options are values or [value, text] pairs. */
export const Choice = ({ label, options, value, set }) =>
  html`<select aria-label=${label} value=${value} onChange=${(event) => set(event.target.value)}>
    ${options.map((option) => [option].flat()).map(([one, text]) => html`<option value=${one}>${text ?? words(one)}</option>`)}
  </select>`;
