import { keep, place } from './address.js';
import { api, request } from './api.js';
import { html, render, useEffect, useState } from './lib.js';
import { useLive } from './live.js';
import { Alarms } from './pages/alarms.js';
import { Device } from './pages/device.js';
import { Template, Templates } from './pages/device-templates.js';
import { Devices } from './pages/devices.js';
import { Overview } from './pages/overview.js';
import { Partitions } from './pages/partitions.js';
import { Schedules } from './pages/schedules.js';
import { Settings } from './pages/settings.js';
import { SignIn } from './pages/sign-in.js';
import { Site, Sites } from './pages/sites.js';
import { Subscriptions } from './pages/subscriptions.js';
import { TaskGroup } from './pages/task-group.js';
import { TaskGroups } from './pages/task-groups.js';
import { Trends } from './pages/trends.js';
import { can, currentTenant, isAdmin, session, setUser, view } from './session.js';
import { Empty } from './ui/parts.js';
import { toggleTheme } from './ui/theme.js';

const SECTIONS = [
  { at: '', title: 'Overview', Page: Overview },
  { at: 'task-groups', title: 'Task groups', Page: TaskGroups, Detail: TaskGroup },
  { at: 'schedules', title: 'Schedules', Page: Schedules },
  { at: 'partitions', title: 'Partitions', Page: Partitions, admin: true },
  { at: 'devices', title: 'Devices', Page: Devices, Detail: Device },
  { at: 'sites', title: 'Sites', Page: Sites, Detail: Site, admin: true },
  { at: 'templates', title: 'Templates', Page: Templates, Detail: Template },
  { at: 'trends', title: 'Trends', Page: Trends },
  { at: 'subscriptions', title: 'Subscriptions', Page: Subscriptions },
  { at: 'alarms', title: 'Alarms', Page: Alarms },
  { at: 'settings', title: 'Settings', Page: Settings },
];

function TenantPicker() {
  const { data } = useLive(() => api('').items('/admin/tenants'), [], 15_000);
  const names = data?.map(({ name }) => name);
  useEffect(() => {
    if (names && session.viewing && !names.includes(session.viewing)) view('');
  }, [data]);
  return html`<select aria-label="Tenant" value=${session.viewing} onChange=${(event) => (keep({ tenant: null }), view(event.target.value))}>
    <option value="">All tenants</option>
    ${names?.map((name) => html`<option value=${name}>${name}</option>`)}
  </select>`;
}

function Console() {
  const [at = '', ...rest] = place().split('/').slice(1).map(decodeURIComponent);
  const sections = SECTIONS.filter(({ admin }) => !admin || isAdmin());
  const section = sections.find((one) => one.at === at) ?? sections[0];
  const Page = (rest.length > 1 && section.Detail) || section.Page;
  useEffect(() => {
    document.title = `${section.title} · Sluice`;
    document.querySelector('main').focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place()]);
  return html`<div class="shell">
    <aside>
      <a class="brand" href="#/"><img src="/console/logo.svg" alt="" />Sluice</a>
      ${isAdmin() ? html`<${TenantPicker} />` : html`<p class="tenant">${currentTenant()}</p>`}
      <nav aria-label="Sections">
        ${sections.map((one) => html`<a href="#/${one.at}" aria-current=${one === section ? 'page' : null}>${one.title}</a>`)}
      </nav>
      <footer>
        <a href="/swagger-ui.html">API</a>
        <button class="link" onClick=${toggleTheme}>Theme</button>
        <button class="link" onClick=${() => request('DELETE', '/session').then(() => setUser(null))}>Sign out</button>
      </footer>
    </aside>
    <main tabindex="-1">
      ${can('read')
        ? html`<${Page} key=${currentTenant() + place()} at=${rest} />`
        : html`<${Empty}>This key lacks the read scope, so there is nothing to show. Sign in with another.<//>`}
    </main>
  </div>`;
}

function App() {
  const [, redraw] = useState();
  useEffect(() => {
    session.onChange = () => redraw({});
    addEventListener('hashchange', session.onChange);
    request('GET', '/session').then(setUser, () => setUser(null));
  }, []);
  return session.known && (session.user ? html`<${Console} />` : html`<${SignIn} />`);
}

render(html`<${App} />`, document.getElementById('app'));
