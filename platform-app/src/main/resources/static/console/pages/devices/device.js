import { kept } from '../../address.js';
import { api, path } from '../../api.js';
import { ago, labelText, literal, plural, stateOf, timeZone } from '../../format.js';
import { html, useState } from '../../lib.js';
import { useLive } from '../../live.js';
import { can, isAdmin, isLimited } from '../../session.js';
import { Chart } from '../../ui/chart.js';
import { confirmDelete } from '../../ui/dialog.js';
import { act } from '../../ui/notices.js';
import { badge, Card, Choice, deviceBadge, Empty, Failure, Heading, Search, shown } from '../../ui/parts.js';
import { buttonColumn, PagedTable } from '../../ui/table.js';
import { last, lineOver, RANGES, refreshEvery } from '../../ui/time-range.js';
import { templateLink } from '../templates.js';
import { trendLink } from '../trends/trends.js';
import { editDevice } from './devices.js';
import { editLabels, rename } from './labels.js';
import { browse, Certificates } from './opc-ua.js';
import { editCalculated, recalculate, Recalculations } from './points/calculated.js';
import { isAtExtreme } from './points/extremes.js';
import { editPoint, isPolled, pointName, warningList, wireAddress } from './points/forms.js';
import { importObjects, importPoints, importStateTexts } from './points/import.js';
import { writePoint } from './points/write.js';
import { isTestable, testPoint, testRead } from './test-read.js';
import { importValues } from './value-import.js';

const SERIES = [
  { field: 'min', label: 'Min', tone: 'faint' },
  { field: 'max', label: 'Max', tone: 'faint' },
  { field: 'timeAvg', label: 'Average' },
];

/** Few enough that the longest names still fit in a URL. */
const NAMES_PER_REQUEST = 5;

function History({ client, tenant, device, point, opened }) {
  const [given, setSeconds] = kept('last');
  const seconds = RANGES.find(([one]) => one === given)?.[0] ?? '900';
  async function load() {
    const range = last(seconds);
    const { items } = await client.post('/values/query', {
      points: [{ device, point }],
      aggregates: SERIES.map(({ field }) => field),
      timeZone,
      ...lineOver(...range),
    });
    // A * in a point's name matches others too.
    const rows = items.filter((item) => item.point === point);
    return { range, rows: rows.filter(({ unit }) => unit === rows.at(-1).unit) };
  }
  const buckets = useLive(load, [point, seconds], refreshEvery(...last(seconds)));
  const tools = html`<${Choice} label="Range" options=${RANGES} value=${seconds} set=${setSeconds} />
    <a class="button" href=${trendLink(tenant, device, point)}>Open in Trends</a>
    <a class="button" href=${client.link('/values/history', { device, point, from: new Date(last(seconds)[0]).toISOString(), format: 'csv' })} download="${point}.csv">CSV</a>`;
  const chart = ({ rows, range }) =>
    rows.some(({ min, timeAvg }) => (min ?? timeAvg) != null)
      ? html`<${Chart} rows=${rows} range=${range} series=${SERIES.map((one) => ({ ...one, unit: rows.at(-1).unit }))} height=${200} fromZero=${false} />`
      : html`<${Empty}>No good numeric value in this range.<//>`;
  return html`<${Card} title="History of ${point}" opened=${opened} tools=${tools}>${shown(buckets, chart)}<//>`;
}

async function pointsWithValues(client, device, page) {
  const points = await client.get(path`/devices/${device}/points`, page);
  const names = points.items.map(({ name }) => name);
  const size = encodeURIComponent(names.join()).length < 6000 ? names.length : NAMES_PER_REQUEST;
  const requests = [];
  while (names.length) requests.push(client.items('/values/latest', { device, point: names.splice(0, size) }));
  const latest = new Map((await Promise.all(requests)).flat().map((value) => [value.point, value]));
  return { ...points, items: points.items.map((point) => ({ ...point, latest: latest.get(point.name) })) };
}

/** Nothing renews the values of a device that nobody polls, so their quality says nothing about now. */
const quality = (device) => (point) =>
  point.latest &&
  html`${badge(!isPolled(device) || ['online', 'offline'].includes(device.status) ? point.latest.quality : 'stale')}<small>${point.latest.reason}</small>
    ${isAtExtreme(point) && html`<small class="wrong">At the extreme of ${point.type}. If that means no data, add it to the no-data markers under Change.</small>`}`;

function Tools({ client, device }) {
  const route = path`/devices/${device.name}`;
  const remove = () =>
    confirmDelete(`${device.name} and its history`, () => client.delete(route).then(() => void (location.hash = '#/devices')));
  return html`${(isAdmin() || !isPolled(device)) && html`<button onClick=${() => act(() => editDevice(device))}>Edit</button><button onClick=${remove}>Delete</button>`}
    <button onClick=${() => act(() => editLabels(client, device.name))}>Labels</button><button onClick=${() => rename(client, device)}>Rename</button>
<button onClick=${() => importValues(client, device.name)}>Import past values</button>
    <${Certificates} client=${client} device=${device} />
${device.protocol === 'opc-ua' && device.enabled && !device.template && html`<button onClick=${() => browse(client, device)}>Browse</button>`}
${isTestable(device) && html`<button onClick=${() => testRead(client, device)}>Test read</button>`}
    ${
      device.template
        ? html`<a class="button" href=${templateLink(device.tenant, device.template)}>Template ${device.template}</a>`
        : html`${
            device.protocol === 'bacnet-ip' &&
            html`<button onClick=${() => importObjects(client, device)}>Import objects</button><button onClick=${() => importStateTexts(client, device)}>Import state texts</button>`
          }
        <button onClick=${() => act(() => editCalculated(client, device.tenant, route, device.name))}>Add a calculated point</button>
<button class="primary" onClick=${() => importPoints(client, route, device)}>Import point list</button>`
    }`;
}

export function Device({ at: [tenant, name] }) {
  const client = api(tenant);
  const [q, search] = kept('q');
  const [chosen, chart] = kept('point');
  const [first, setFirst] = useState();
  const charted = chosen || first;
  const owned = !name.includes(':');
  async function load(page) {
    const points = await pointsWithValues(client, name, page);
    setFirst((known) => known ?? points.items.find(({ latest }) => typeof latest?.value === 'number')?.name);
    return points;
  }
  const columns = (device) => [
    ['Point', pointName, 'text'],
    [
      'Value',
      (point) => html`<b title=${literal(point.latest?.value)}>${stateOf(point, point.latest?.value) ?? literal(point.latest?.value)}</b>`,
      'number',
    ],
    ['Unit', (point) => point.unit],
    ['Quality', quality(device), 'text'],
    ['Measured', ({ latest }) => ago(latest?.at)],
    [isPolled(device) ? 'Wire address' : 'Expression', wireAddress, 'code'],
    buttonColumn((point) => [
      point.writable && owned && can('control') && can('submit') && ['Write', () => writePoint(client, device, point)],
      owned &&
        can('configure') &&
        !device.template && [
          'Change',
          () =>
            point.expression
              ? editCalculated(client, tenant, path`/devices/${name}`, name, point)
              : editPoint(client, path`/devices/${name}`, device, point),
        ],
      owned && can('configure') && point.expression && ['Recalculate', () => recalculate(client, name, point)],
      owned && can('configure') && isTestable(device) && !point.expression && ['Test', () => testPoint(client, device, point)],
      ['History', () => chart(point.name)],
    ]),
  ];
  const tools = html`<${Search} label="Search points" value=${q} set=${search} />
    <a class="button" href=${client.link(path`/devices/${name}/points`, { format: 'csv' })} download="${name}.csv">Export</a>`;
  return shown(
    useLive(() => client.get(path`/devices/${name}`)),
    (device) =>
      html`<${Heading} title=${html`${device.name} ${isPolled(device) && deviceBadge(device)}`} back=${['#/devices', 'Devices']}
        note=${[tenant, labelText(device.labels), device.protocol, device.endpoint, device.host && `${device.host}:${device.port}`, device.pollInterval && `every ${device.pollInterval}`, `${plural(device.pointCount, 'point')}`].filter(Boolean).join(' · ')}>
        ${owned && can('configure') && html`<${Tools} client=${client} device=${device} />`}
      <//>
      <${Failure} error=${device.lastError && { message: device.noPoller ? `Nothing reads this device: ${device.lastError}. Its values are the last that arrived.` : `Last error: ${device.lastError}` }} />
      ${warningList(device.warnings)}
        ${charted && html`<${History} client=${client} tenant=${tenant} device=${name} point=${charted} opened=${chosen} />`}
      <${Card} title="Points" tools=${tools}>
        <${PagedTable} load=${load} filter=${{ q }} columns=${columns(device)}
          empty=${q ? 'No point matches.' : device.protocol === 'push' ? 'No points yet. POST values to /api/v1/values, and their points appear.' : 'No points yet. Import a point list, or add a calculated point.'} />
      <//>
      ${owned && !isLimited() && html`<${Recalculations} client=${client} device=${name} />`}`,
  );
}
