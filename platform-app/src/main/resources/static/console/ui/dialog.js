import { html, render, useEffect, useRef, useState } from '../lib.js';
import { refresh } from '../live.js';
import { Field, readFields } from './fields.js';
import { Failure } from './parts.js';

const host = document.getElementById('dialog');
addEventListener('hashchange', () => render(null, host));

function Dialog({ title, text, body, fields: given, review, submit, action, danger }) {
  const dialog = useRef();
  const [{ busy, error, reviewed, result }, setState] = useState({});
  useEffect(() => dialog.current.showModal(), []);
  const reviewing = review && !reviewed;
  const [typed, setTyped] = useState({});
  const [offered, offer] = useState([]);
  const all = [...given, ...offered];
  const holds = { ...Object.fromEntries(all.map(({ name, value }) => [name, value])), ...typed };
  const fields = all.filter(({ when }) => !when || when(holds));
  // A field that was hidden comes back with what was typed in it.
  const valueOf = ({ name, type, when, value }) => (when && [undefined, 'checkbox'].includes(type) ? holds[name] : value);

  function noteInput({ target }) {
    if (reviewed) setState({});
    if (target.type === 'file') offer([]);
    if (all.some(({ when }) => when)) setTyped({ ...typed, [target.name]: target.type === 'checkbox' ? target.checked : target.value });
  }

  async function proceed(event) {
    event.preventDefault();
    setState({ busy: true, reviewed });
    try {
      const values = readFields(fields, event.target);
      if (reviewing) return setState({ reviewed: await review.action(values, offer) });
      const outcome = await action(values);
      refresh();
      if ([outcome].flat()[0]?.props) setState({ result: outcome });
      else dialog.current?.close();
    } catch (failure) {
      setState({ error: failure });
    }
  }

  return html`<dialog ref=${dialog} aria-labelledby="dialog-title" onclose=${() => render(null, host)}>
    <form onSubmit=${proceed} onInput=${noteInput}>
      <h2 id="dialog-title">${title}</h2>
      ${text && html`<p>${text}</p>`}${body}
      ${!result && html`<div class="fields">${fields.map((field) => html`<${Field} key=${field.name} ...${field} value=${valueOf(field)} />`)}</div>`}
      <${Failure} error=${error} />
      ${(result ?? reviewed) && html`<div class="outcome">${result ?? reviewed}</div>`}
      <footer>
        <button type="button" onClick=${() => dialog.current.close()}>${result || !action ? 'Close' : 'Back'}</button>
        ${action && !result && html`<button class=${danger && !reviewing ? 'danger' : 'primary'} disabled=${busy}>${reviewing ? review.label : submit}</button>`}
      </footer>
    </form>
  </dialog>`;
}

/**
 * Opens a form. With `review`, its action must run, and the fields stay unchanged, before the form can be submitted. Its
 * second argument sets further fields to offer, until another file is chosen.
 * An `action` that returns markup keeps the dialog open to show it.
 */
export function ask({ fields = [], submit = 'Save', ...dialog }) {
  render(null, host);
  render(html`<${Dialog} fields=${fields.filter(Boolean)} submit=${submit} ...${dialog} />`, host);
}

export const confirmDelete = (what, action) => ask({ title: `Delete ${what}?`, text: 'This cannot be undone.', submit: 'Delete', danger: true, action });

/** Runs an action that needs no form, and says so if it fails. */
export async function act(action) {
  try {
    await action();
  } catch (error) {
    const notice = Object.assign(document.createElement('p'), { textContent: error.message });
    document.getElementById('notices').append(notice);
    setTimeout(() => notice.remove(), 8000);
  }
  refresh();
}
