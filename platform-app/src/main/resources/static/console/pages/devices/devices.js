import { kept } from '../../address.js';
import { api, path } from '../../api.js';
import { ago, count, labelText } from '../../format.js';
import { html } from '../../lib.js';
import { can, currentTenant, isAdmin } from '../../session.js';
import { ask } from '../../ui/dialog.js';
import { identityFields, labelsField, tenantNames } from '../../ui/fields.js';
import { act } from '../../ui/notices.js';
import { Card, Choice, deviceBadge, Heading, Search } from '../../ui/parts.js';
import { buttonColumn, PagedTable, Table, tenantColumn } from '../../ui/table.js';
import { importDevices, PROTOCOLS } from '../templates.js';
import { LabelChoice } from './labels.js';
import { isPolled } from './points/forms.js';

/** A shared device is opened as the tenant that it is shared with, which knows it by this name. */
const address = (device) => path`#/devices/${device.name.includes(':') ? currentTenant() : device.tenant}/${device.name}`;
export const deviceLink = (device) => html`<a href=${address(device)}>${device.name}</a>`;

/** Edits a device, or adds one that starts from `draft`. */
export async function editDevice(listed, draft = {}) {
  const existing = listed && (await api(listed.tenant).get(path`/devices/${listed.name}`));
  const { tenant: owner, name, status, noPoller, lastError, lastSeenAt, pointCount, ...settings } = existing ?? draft;
  const {
    protocol,
    host,
    port,
    serialPort,
    baudRate,
    parity,
    stopBits,
    unitId,
    deviceInstance,
    pollInterval,
    timeout,
    site,
    enabled = true,
    sharedWith,
    template,
    tls,
    username,
    password,
    endpoint,
    securityPolicy,
    trustedCertificates,
    clientCertificate,
    clientKey,
    labels,
    parameters,
    ...others
  } = settings;
  const [templates, sites, tenants] = await Promise.all([
    api(owner).names('/device-templates'),
    isAdmin() ? api('').names('/admin/sites') : [],
    isAdmin() ? tenantNames() : [],
  ]);

  const guests = tenants.filter((one) => one !== (owner ?? currentTenant()));
  const isOpcUa = (form) => form.protocol === 'opc-ua';
  const signsIn = (form) => isOpcUa(form) || form.protocol === 'mqtt';
  const hasTls = (form) => form.protocol === 'mqtt' && form.tls;
  const isSerial = (form) => form.protocol === 'modbus-rtu';
  const hasAddress = (form) => isPolled(form) && !isSerial(form) && !isOpcUa(form);
  const isMqtt = (form) => form.protocol === 'mqtt';
  const polled = [
    { name: 'endpoint', label: 'Endpoint', value: endpoint, hint: 'Such as opc.tcp://192.0.2.10:4840.', when: isOpcUa },
    {
      name: 'securityPolicy',
      label: 'Security policy',
      options: ['Basic256Sha256', 'Aes128_Sha256_RsaOaep', 'Aes256_Sha256_RsaPss', 'None'],
      value: securityPolicy,
      when: isOpcUa,
    },
    { name: 'host', label: 'Host', value: host, when: hasAddress },
    { name: 'port', label: 'Port', type: 'number', value: port, when: hasAddress },
    { name: 'serialPort', label: 'Serial port', value: serialPort, hint: 'Such as /dev/ttyUSB0.', when: isSerial },
    { name: 'baudRate', label: 'Baud rate', type: 'number', value: baudRate, when: isSerial },
    { name: 'parity', label: 'Parity', options: ['none', 'even', 'odd'], value: parity, when: isSerial },
    { name: 'stopBits', label: 'Stop bits', type: 'number', value: stopBits, when: isSerial },
    { name: 'unitId', label: 'Unit id', type: 'number', value: unitId, when: (form) => form.protocol.startsWith('modbus') },
    {
      name: 'deviceInstance',
      label: 'Device instance',
      type: 'number',
      value: deviceInstance,
      when: (form) => form.protocol === 'bacnet-ip',
    },
    { name: 'site', label: 'Site', value: site, suggestions: sites, when: isPolled, hint: 'Whose pollers read it.' },
    { name: 'username', label: 'User', value: username, when: signsIn },
    { name: 'password', label: 'Password', type: 'password', value: password, when: signsIn },
    { name: 'tls', label: 'TLS', type: 'checkbox', value: tls, when: isMqtt },
    {
      name: 'trustedCertificates',
      label: 'Trusted certificates',
      type: 'lines',
      value: trustedCertificates,
      hint: 'PEM text. Leave it empty for a public authority.',
      when: hasTls,
    },
    { name: 'clientCertificate', label: 'Client certificate', type: 'lines', value: clientCertificate, when: hasTls },
    { name: 'clientKey', label: 'Client key', type: 'lines', value: clientKey, when: hasTls },
    { name: 'pollInterval', label: 'Poll interval', value: pollInterval, hint: 'Such as 1s or 5m.', when: isPolled },
    { name: 'timeout', label: 'Timeout', value: timeout, when: isPolled },
    guests.length > 0 && { name: 'sharedWith', label: 'Shared with', type: 'checks', options: guests, value: sharedWith },
    { name: 'others', label: 'Other settings', type: 'json', value: Object.keys(others).length ? others : null, when: isPolled },
  ];
  ask({
    title: existing ? `Edit ${name}` : 'Add a device',
    fields: [
      ...(await identityFields(existing)),
      {
        name: 'protocol',
        label: 'Protocol',
        value: protocol,
        options: isAdmin() ? [...new Set([...PROTOCOLS, protocol ?? 'push'])] : ['push', 'calculated'],
      },
      {
        name: 'template',
        label: 'Template',
        value: template,
        options: ['', ...new Set(templates)],
        hint: "Its points replace the device's own.",
      },
      { name: 'enabled', label: 'Enabled', type: 'checkbox', value: enabled },
      ...(isAdmin() ? polled : []),
      labelsField(labels),
      {
        name: 'parameters',
        label: 'Parameters',
        type: 'pairs',
        typed: true,
        value: parameters,
        examples: ['ct', '40'],
        hint: 'For ${ct} in its template.',
        when: (form) => Boolean(form.template || parameters),
      },
    ],
    async action({ tenant = owner, name: chosen, others: more, ...body }) {
      location.hash = address(await api(tenant).save(path`/devices/${chosen}`, { labels: {}, parameters: {}, ...more, ...body }, existing));
    },
  });
}

async function discover() {
  const add = ({ deviceInstance, host, port, network, mac }, site) =>
    editDevice(null, { protocol: 'bacnet-ip', deviceInstance, host, port, site, ...(network != null && { network, mac }) });
  const columns = (site) => [
    ['Instance', (found) => found.deviceInstance],
    ['Name', (found) => found.name, 'text'],
    ['Address', (found) => `${found.host}:${found.port}`],
    buttonColumn((found) => [['Add', () => add(found, site)]]),
  ];
  ask({
    title: 'Discover BACnet devices',
    text: 'A poller sends Who-Is: to one address, or as a broadcast if you give none.',
    fields: [
      { name: 'address', label: 'Address' },
      { name: 'port', label: 'Port', type: 'number' },
      { name: 'site', label: 'Site', options: [...new Set(['default', ...(await api('').names('/admin/sites'))])] },
    ],
    submit: 'Discover',
    waiting: 'Listening for answers…',
    action: async (values) =>
      html`<${Table} rows=${(await api().post('/admin/discoveries', values)).items} columns=${columns(values.site)} rowKey=${(found) => found.deviceInstance}
        empty="No device answered. Broadcasts don't cross routers, so try the device's own address." />`,
  });
}

export function Devices() {
  const [q, search] = kept('q');
  const [status, setStatus] = kept('status');
  const [label, setLabel] = kept('label');
  const columns = [
    ['Device', (device) => html`${deviceLink(device)}<small>${labelText(device.labels)}</small>`, 'text'],
    tenantColumn(),
    ['Protocol', (device) => device.protocol],
    [
      'Status',
      (device) => (!isPolled(device) && device.enabled ? 'Not polled' : html`${deviceBadge(device)}<small>${device.lastError}</small>`),
      'text',
    ],
    ['Points', (device) => count(device.pointCount), 'number'],
    ['Last seen', (device) => ago(device.lastSeenAt)],
  ];
  const tools = html`<${Search} label="Search by name" value=${q} set=${search} />
    <${LabelChoice} value=${label} set=${setLabel} />
<${Choice} label="Status" options=${[['', 'Any status'], 'online', 'offline', 'unknown', 'disabled']} value=${status} set=${setStatus} />`;
  return html`<${Heading} title="Devices">
      ${isAdmin() && html`<button onClick=${() => act(discover)}>Discover BACnet</button>`}
      ${can('configure') && html`<button onClick=${() => act(() => importDevices())}>Import devices</button>`}
      ${can('configure') && html`<button class="primary" onClick=${() => act(() => editDevice())}>Add a device</button>`}
    <//>
    <${Card} title="By name" tools=${tools}>
      <${PagedTable} load=${(page) => api().get('/devices', page)} filter=${{ q, status, label }} columns=${columns}
        empty=${q || status || label ? 'No device matches.' : 'No devices yet. Add one, then import its point list.'} />
    <//>`;
}
