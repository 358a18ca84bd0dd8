import { api, path } from '../api.js';
import { ago, count } from '../format.js';
import { html, useState } from '../lib.js';
import { can, isAdmin } from '../session.js';
import { act, ask } from '../ui/dialog.js';
import { identityFields } from '../ui/fields.js';
import { Card, Choice, deviceBadge, Heading, Search } from '../ui/parts.js';
import { buttonColumn, PagedTable, Table, tenantColumn } from '../ui/table.js';
import { importDevices, PROTOCOLS } from './device-templates.js';

const address = (device) => path`#/devices/${device.tenant}/${device.name}`;
export const deviceLink = (device) => html`<a href=${address(device)}>${device.name}</a>`;

/** Edits a device, or adds one that starts from `draft`. */
export async function editDevice(existing, draft = {}) {
  const { tenant: owner, name, status, lastError, lastSeenAt, pointCount, ...settings } = existing ?? draft;
  const { protocol, host, port, unitId, deviceInstance, pollInterval, timeout, enabled = true, sharedWith, template, tls, username, password, ...others } = settings;
  const isMqtt = (form) => form.protocol === 'mqtt';
  const polled = [
    { name: 'host', label: 'Host', value: host },
    { name: 'port', label: 'Port', type: 'number', value: port },
    { name: 'unitId', label: 'Unit id (Modbus)', type: 'number', value: unitId },
    { name: 'deviceInstance', label: 'Device instance (BACnet)', type: 'number', value: deviceInstance },
    { name: 'username', label: 'User', value: username, when: isMqtt },
    { name: 'password', label: 'Password', type: 'password', value: password, when: isMqtt },
    { name: 'tls', label: 'TLS', type: 'checkbox', value: tls, when: isMqtt },
    { name: 'pollInterval', label: 'Poll interval', value: pollInterval, hint: 'Such as 1s or 5m.' },
    { name: 'timeout', label: 'Timeout', value: timeout },
    { name: 'sharedWith', label: 'Shared with', type: 'list', value: sharedWith, hint: 'Tenants, separated by commas.' },
    { name: 'others', label: 'Other settings', type: 'json', value: Object.keys(others).length ? others : null },
  ];
  ask({
    title: existing ? `Edit ${name}` : 'Add a device',
    fields: [
      ...(await identityFields(existing)),
      { name: 'protocol', label: 'Protocol', value: protocol, options: isAdmin() ? PROTOCOLS : ['push'] },
      { name: 'template', label: 'Template', value: template, hint: "Its points replace the device's own." },
      { name: 'enabled', label: 'Enabled', type: 'checkbox', value: enabled },
      ...(isAdmin() ? polled : []),
    ],
    async action({ tenant = owner, name: chosen, others: more, ...body }) {
      location.hash = address(await api(tenant).put(path`/devices/${chosen}`, { ...more, ...body }));
    },
  });
}

function discover() {
  const add = ({ deviceInstance, host, port, network, mac }) =>
    act(() => editDevice(null, { protocol: 'bacnet-ip', deviceInstance, host, port, ...(network != null && { network, mac }) }));
  const columns = [
    ['Instance', (found) => found.deviceInstance],
    ['Name', (found) => found.name, 'text'],
    ['Address', (found) => `${found.host}:${found.port}`],
    buttonColumn((found) => [['Add', (event) => (event.preventDefault(), add(found))]]),
  ];
  ask({
    title: 'Discover BACnet devices',
    text: 'A poller sends Who-Is: to one address, or as a broadcast if you give none.',
    fields: [{ name: 'address', label: 'Address' }, { name: 'port', label: 'Port', type: 'number' }],
    submit: 'Discover',
    action: async (values) =>
      html`<${Table} rows=${(await api().post('/admin/discoveries', values)).items} columns=${columns} rowKey=${(found) => found.deviceInstance}
        empty="No device answered. Broadcasts don't cross routers, so try the device's own address." />`,
  });
}

export function Devices() {
  const [q, search] = useState('');
  const [status, setStatus] = useState('');
  const columns = [
    ['Device', deviceLink, 'text'],
    tenantColumn(),
    ['Protocol', (device) => device.protocol],
    ['Status', (device) => (device.protocol === 'push' && device.enabled ? 'Not polled' : html`${deviceBadge(device)}<small>${device.lastError}</small>`), 'text'],
    ['Points', (device) => count(device.pointCount), 'number'],
    ['Last seen', (device) => ago(device.lastSeenAt)],
  ];
  const tools = html`<${Search} label="Search by name" set=${search} />
    <${Choice} label="Status" options=${[['', 'Any status'], 'online', 'offline', 'unknown', 'disabled']} value=${status} set=${setStatus} />`;
  return html`<${Heading} title="Devices">
      ${isAdmin() && html`<button onClick=${discover}>Discover BACnet</button>`}
      ${can('configure') && html`<button onClick=${() => act(() => importDevices())}>Import devices</button>`}
      ${can('configure') && html`<button class="primary" onClick=${() => act(() => editDevice())}>Add a device</button>`}
    <//>
    <${Card} title="By name" tools=${tools}>
      <${PagedTable} load=${(page) => api().get('/devices', page)} filter=${{ q, status }} columns=${columns}
        empty=${q || status ? 'No device matches.' : 'No devices yet. Add one, then import its point list.'} />
    <//>`;
}
