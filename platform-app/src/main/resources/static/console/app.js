import { keep, names, parameters, place } from './address.js';
import { html, render, useEffect, useState } from './lib.js';
import { useLive } from './live.js';
import { Alarms } from './pages/alarms/alarms.js';
import { Board, Boards } from './pages/boards.js';
import { Device } from './pages/devices/device.js';
import { Devices } from './pages/devices/devices.js';
import { Overview } from './pages/overview.js';
import { Partitions } from './pages/partitions.js';
import { Reports } from './pages/reports.js';
import { Schedules } from './pages/schedules.js';
import { Settings } from './pages/settings/settings.js';
import { SignIn } from './pages/sign-in.js';
import { Site, Sites } from './pages/sites.js';
import { Subscriptions } from './pages/subscriptions.js';
import { TaskGroup } from './pages/task-groups/task-group.js';
import { TaskGroups } from './pages/task-groups/task-groups.js';
import { Template, Templates } from './pages/templates.js';
import { Trends } from './pages/trends/trends.js';
import { can, currentTenant, grantedTenants, isAdmin, isLimited, session, setUnreachable, setUser, view } from './session.js';
import { request } from './transport.js';
import { closeDialog } from './ui/dialog.js';
import { tenantNames } from './ui/fields.js';
import { act } from './ui/notices.js';
import { Empty } from './ui/parts.js';
import { toggleTheme } from './ui/theme.js';

const SECTIONS = [
  { at: '', title: 'Overview', Page: Overview },
  { at: 'task-groups', title: 'Task groups', Page: TaskGroups, Detail: TaskGroup },
  { at: 'schedules', title: 'Schedules', Page: Schedules },
  { at: 'partitions', title: 'Partitions', Page: Partitions, admin: true },
  { at: 'boards', title: 'Boards', Page: Boards, Detail: Board, limited: true },
  { at: 'devices', title: 'Devices', Page: Devices, Detail: Device, limited: true },
  { at: 'sites', title: 'Sites', Page: Sites, Detail: Site, ofNoTenant: true, admin: true },
  { at: 'templates', title: 'Templates', Page: Templates, Detail: Template },
  { at: 'trends', title: 'Trends', Page: Trends, limited: true },
  { at: 'reports', title: 'Reports', Page: Reports, limited: true },
  { at: 'subscriptions', title: 'Subscriptions', Page: Subscriptions },
  { at: 'alarms', title: 'Alarms', Page: Alarms, limited: true },
  { at: 'settings', title: 'Settings', Page: Settings },
];

/** The tenant whose group, device or chart the address names. */
function tenantOfAddress() {
  const [at, ...rest] = names();
  const section = SECTIONS.find((one) => one.at === at);
  return rest.length > 1 && section?.Detail && !section.ofNoTenant ? rest[0] : parameters().get('tenant');
}

/** A link, or Back, may lead to another tenant's page. The side bar then follows, so that the two never disagree. */
function followAddress() {
  const tenant = tenantOfAddress();
  const mayLook = isAdmin() ? session.viewing || parameters().has('tenant') : grantedTenants().includes(tenant);
  if (tenant && mayLook && tenant !== currentTenant()) view(tenant);
}

function switchTo(tenant) {
  if (names().length > 2 && tenantOfAddress()) history.pushState(null, '', `#/${names()[0]}`);
  keep({ tenant: null, points: null, opened: null });
  view(tenant);
}

function TenantPicker() {
  const { data } = useLive(async () => (isAdmin() ? tenantNames() : grantedTenants()), [grantedTenants()], 15_000);
  useEffect(() => {
    if (data && session.viewing && !data.includes(session.viewing)) switchTo('');
  }, [data]);
  return html`<select aria-label="Tenant" value=${currentTenant()} onChange=${(event) => switchTo(event.target.value)}>
    ${isAdmin() && html`<option value="">All tenants</option>`} ${data?.map((name) => html`<option value=${name}>${name}</option>`)}
  </select>`;
}

const Outage = () =>
  session.down.length > 0 &&
  html`<p class="outage" role="alert">
    ${session.down.join(' and ')} ${session.down.length > 1 ? 'are' : 'is'} not answering. Work is held up, and the figures here may be out of date.
  </p>`;

async function signOut() {
  await request('DELETE', '/session', { changes: false });
  setUser(null, { signedOut: true });
}

function Console() {
  const [at = '', ...rest] = names();
  const sections = SECTIONS.filter(({ admin, limited }) => (isLimited() ? limited : !admin || isAdmin()));
  const section = sections.find((one) => one.at === at) ?? sections[0];
  const Page = (rest.length > 1 && section.Detail) || section.Page;
  useEffect(followAddress, [location.hash]);
  useEffect(() => {
    document.title = `${section.title} · Sluice`;
    document.querySelector('main').focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place()]);
  useEffect(() => closeDialog, []);
  return html`<div class="shell">
    <aside>
      <a class="brand" href="#/"><img src="/console/logo.svg" alt="" />Sluice</a>
      ${isAdmin() || grantedTenants().length > 1 ? html`<${TenantPicker} />` : html`<p class="tenant">${currentTenant()}</p>`}
      <nav aria-label="Sections">
        ${sections.map((one) => html`<a href="#/${one.at}" aria-current=${one === section ? 'page' : null}>${one.title}</a>`)}
      </nav>
      ${session.user.person && html`<small class="tenant">${session.user.person.email}</small>`}
      <footer>
        <a href="/swagger-ui.html">API</a>
        <button class="link" onClick=${toggleTheme}>Theme</button>
        <button class="link" onClick=${() => act(signOut, 'You are still signed in.')}>Sign out</button>
        <small>Version ${session.user.version}</small>
      </footer>
    </aside>
    <main tabindex="-1">
      <${Outage} />
      ${
        can('read')
          ? html`<${Page} key=${currentTenant() + place()} at=${rest} />`
          : html`<${Empty}>Without the read scope there is nothing to show.<//>`
      }
    </main>
  </div>`;
}

/** It also brings word of outages, of changed rights and of the session's end. */
async function checkSession() {
  const before = session.user;
  const overdue = setTimeout(setUnreachable, 5000);
  const user = await request('GET', '/session').catch(setUnreachable);
  clearTimeout(overdue);
  // Someone may have signed in or out while this was on its way.
  if (user !== undefined && session.user === before) setUser(user);
}

function App() {
  const [, redraw] = useState();
  session.onChange = () => redraw({});
  useEffect(() => addEventListener('hashchange', () => session.onChange()), []);
  useLive(checkSession);
  return session.known && (session.user ? html`<${Console} />` : html`<${SignIn} />`);
}

render(html`<${App} />`, document.getElementById('app'));
