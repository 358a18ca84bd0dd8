import { request } from '../api.js';
import { html, useState } from '../lib.js';
import { setUser } from '../session.js';
import { Failure } from '../ui/parts.js';

export function SignIn() {
  const [error, setError] = useState();
  function signIn(event) {
    event.preventDefault();
    request('POST', '/session', { body: { key: new FormData(event.target).get('key') } }).then(setUser, setError);
  }
  return html`<main class="sign-in">
    <form class="card" onSubmit=${signIn}>
      <h1 class="brand"><img src="/console/logo.svg" alt="" />Sluice</h1>
      <label for="key">Admin key or API key</label>
      <input id="key" name="key" type="password" autocomplete="current-password" required autofocus />
      <${Failure} error=${error} />
      <button class="primary">Sign in</button>
      <p class="muted">The demo prints its keys. In local mode the admin key is in the data folder, in admin.key.</p>
    </form>
  </main>`;
}
