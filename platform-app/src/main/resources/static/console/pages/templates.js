import { api, path } from '../api.js';
import { count, literal, plural } from '../format.js';
import { html } from '../lib.js';
import { useLive } from '../live.js';
import { can, isAdmin } from '../session.js';
import { ask, confirmDelete } from '../ui/dialog.js';
import { identityFields, tenantField } from '../ui/fields.js';
import { charsetField, offeringRowChoices } from '../ui/file-settings.js';
import { act } from '../ui/notices.js';
import { Card, Heading, shown } from '../ui/parts.js';
import { buttonColumn, PagedTable, Table, tenantColumn } from '../ui/table.js';
import { editCalculated } from './devices/points/calculated.js';
import { editPoint, pointName, warningList, wireAddress } from './devices/points/forms.js';
import { importPoints } from './devices/points/import.js';

export const PROTOCOLS = ['modbus-tcp', 'modbus-rtu-over-tcp', 'modbus-rtu', 'bacnet-ip', 'opc-ua', 'mqtt', 'push', 'calculated'];
export const templateLink = (tenant, name) => path`#/templates/${tenant}/${name}`;

const SHOWN = 1000;

async function addTemplate() {
  ask({
    title: 'Add a template',
    fields: [...(await identityFields()), { name: 'protocol', label: 'Protocol', options: PROTOCOLS }],
    async action({ tenant, name, protocol }) {
      const made = await api(tenant).save(path`/device-templates/${name}`, { protocol });
      location.hash = templateLink(made.tenant, made.name);
    },
  });
}

const CHANGE_COLUMNS = [
  ['Device', ({ device }) => device, 'text'],
  ['Setting', ({ setting }) => setting],
  ['From', ({ from }) => literal(from), 'text'],
  ['To', ({ to }) => literal(to), 'text'],
];

function importSummary({ devices, warnings }) {
  const changes = devices.flatMap((device) => device.changes.map((change) => ({ ...change, device: device.name })));
  const added = devices.filter(({ created }) => created).length;
  const changed = devices.filter((device) => device.changed).length - added;
  return html`<p>${count(added)} new, ${count(changed)} changed and ${count(devices.length - added - changed)} as they are. Nothing is stored yet.</p>
    ${changes.length > 0 && html`<${Table} rows=${changes} columns=${CHANGE_COLUMNS} />`}
    ${warningList(warnings)}`;
}

export async function importDevices(template) {
  const send = ({ file, tenant = template?.tenant, ...parameters }) => api(tenant).post('/device-imports', file, parameters);
  ask({
    title: 'Import devices',
    text: 'Each row of the table is a device, with columns such as name, host, port and unitId. A setting with no column stays as it is.',
    fields: [
      !template && (await tenantField()),
      { name: 'file', label: 'File', type: 'file', required: true },
      {
        name: 'template',
        label: 'Template',
        value: template?.name,
        options: ['', ...new Set(await api(template?.tenant).names('/device-templates'))],
        hint: 'For rows that name none.',
      },
      isAdmin() && { name: 'site', label: 'Site', suggestions: await api('').names('/admin/sites') },
      charsetField,
    ],
    review: { label: 'Dry run', action: offeringRowChoices((values) => send({ ...values, dryRun: true }).then(importSummary)) },
    submit: 'Import',
    action: send,
  });
}

export function Templates() {
  const columns = [
    ['Template', ({ tenant, name }) => html`<a href=${templateLink(tenant, name)}>${name}</a>`, 'text'],
    tenantColumn(),
    ['Protocol', (template) => template.protocol],
    ['Points', (template) => count(template.pointCount), 'number'],
    ['Devices', (template) => count(template.deviceCount), 'number'],
  ];
  return html`<${Heading} title="Templates">
      ${can('configure') && html`<button class="primary" onClick=${() => act(addTemplate)}>Add a template</button>`}
    <//>
    <${Card} title="By name">
      <${PagedTable} load=${(page) => api().get('/device-templates', page)} columns=${columns} empty="No templates yet. One gives the same points to many devices." />
    <//>`;
}

export function Template({ at: [tenant, name] }) {
  const client = api(tenant);
  const route = path`/device-templates/${name}`;
  const remove = () => confirmDelete(name, () => client.delete(route).then(() => void (location.hash = '#/templates')));
  const columns = (template) => [
    ['Point', pointName, 'text'],
    ['Wire address', wireAddress, 'code'],
    ['Scale', (point) => literal(point.scale), 'number'],
    ['Unit', (point) => point.unit],
    can('configure') &&
      buttonColumn((point) => [
        [
          'Change',
          () => (point.expression ? editCalculated(client, tenant, route, null, point) : editPoint(client, route, template, point)),
        ],
      ]),
  ];
  return shown(
    useLive(() => Promise.all([client.get(route), client.get(`${route}/points`)]), [], 15_000),
    ([template, { items }]) =>
      html`<${Heading} title=${name} back=${['#/templates', 'Templates']}
        note=${[tenant, template.protocol, `${plural(template.pointCount, 'point')}`, `${plural(template.deviceCount, 'device')}`].join(' · ')}>
        ${
          can('configure') &&
          html`<button onClick=${remove}>Delete</button>
          <button onClick=${() => act(() => importDevices(template))}>Import devices</button>
          <button onClick=${() => act(() => editCalculated(client, tenant, route, null))}>Add a calculated point</button>
<button class="primary" onClick=${() => importPoints(client, route, template)}>Import point list</button>`
        }
      <//>
      <${Card} title=${items.length > SHOWN ? `The first ${plural(SHOWN, 'point')}` : 'Points'}>
        <${Table} rows=${items.slice(0, SHOWN)} columns=${columns(template)} empty="No points yet. Import a point list." />
      <//>`,
  );
}
