import { keep, parameters } from '../../address.js';
import { api, query } from '../../api.js';
import { timeZone } from '../../format.js';
import { html } from '../../lib.js';
import { useLive } from '../../live.js';
import { can, isLimited, currentTenant } from '../../session.js';
import { Chart } from '../../ui/chart.js';
import { Card, Choice, Empty, Failure, Heading, shown } from '../../ui/parts.js';
import { PointInputs, readPoints } from '../../ui/point-picker.js';
import { Table } from '../../ui/table.js';
import { last, lineOver, RANGES, refreshEvery } from '../../ui/time-range.js';
import { correct, Corrections } from './corrections.js';
import { Doubts, timesHours, use } from './use-figures.js';

const VIEWS = [
  ['line', 'Lines'],
  ['1d', 'Use by day'],
  ['1mo', 'Use by month'],
  ['integral-1d', 'Value × hours by day'],
  ['integral-1mo', 'Value × hours by month'],
];
const TONES = ['accent', 'second', 'good', 'warn', 'bad', 'muted', 'text', 'faint'];

const bucketOf = (view) => view.replace('integral-', '');
const aggregateOf = (view) => (view === 'line' ? 'timeAvg' : view.startsWith('integral') ? 'integral' : 'increase');

export const trendLink = (tenant, device, point) => `#/trends${query({ tenant, points: `${device}/${point}` })}`;

const nameOf = ({ device, point }) => `${device}/${point}`;
const localText = (millis) => new Date(millis - new Date(millis).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

/** Bars begin with a whole day or month, so that the first can be compared with the others. */
function startOf(view, millis) {
  const time = new Date(millis);
  return new Date(time.getFullYear(), time.getMonth(), view === '1mo' ? 1 : time.getDate()).getTime();
}

function endOf(view, millis) {
  const time = new Date(startOf(view, millis - 1));
  return view === '1mo' ? time.setMonth(time.getMonth() + 1) : time.setDate(time.getDate() + 1);
}

function requestOf({ points, view, seconds, custom }) {
  const [from, to] = custom ?? last(seconds);
  if (view === 'line') return { points, timeZone, aggregates: 'timeAvg', ...lineOver(from, to) };
  const bucket = bucketOf(view);
  return { points, timeZone, aggregates: `${aggregateOf(view)},coverage`, bucket, from: custom ? from : startOf(bucket, from), to };
}

/** A row for each bucket, with each point's item under its name. */
function pivot(items) {
  const rows = new Map();
  items.forEach((item) => rows.set(item.at, { ...rows.get(item.at), at: item.at, [nameOf(item)]: item }));
  return [...rows.values()];
}

function AddPoint({ tenant, add }) {
  function submit(event) {
    event.preventDefault();
    readPoints({ name: 'new' }, new FormData(event.target)).map(nameOf).forEach(add);
  }
  return html`<form class="tools" onSubmit=${submit}><${PointInputs} tenant=${tenant} name="new" labels=${['Device', 'Point']} required /><button>Add</button></form>`;
}

/** A point whose unit has changed has a series in each. */
function seriesOf(items, aggregate) {
  const withUnit = new Set(items.filter(({ unit }) => unit).map(nameOf));
  const known = items.filter((item) => item.unit || !withUnit.has(nameOf(item)));
  return [...new Map(known.map((item) => [`${nameOf(item)} ${item.unit}`, item]))].map(([field, item], index) => ({
    field,
    label: nameOf(item),
    unit: aggregate === 'integral' ? timesHours(item.unit) : item.unit,
    tone: TONES[index],
    valueIn: (row) => (row[nameOf(item)].unit === item.unit ? row[nameOf(item)][aggregate] : null),
  }));
}

function Result({ client, view, setView, reply: { items, unmatched, from, to } }) {
  const all = seriesOf(items, aggregateOf(view));
  const series = all.slice(0, TONES.length);
  const bucket = bucketOf(view);
  const rows = pivot(items);
  const bars = view !== 'line';
  const drawn = rows.map((row) => ({ at: row.at, ...Object.fromEntries(series.map(({ field, valueIn }) => [field, valueIn(row)])) }));
  const date = ({ at }) =>
    new Date(at).toLocaleDateString('en-GB', bucket === '1mo' ? { month: 'long', year: 'numeric' } : { dateStyle: 'medium' });
  const columns = [
    [bucket === '1mo' ? 'Month' : 'Day', date],
    ...[...new Set(series.map(({ label }) => label))].map((name) => [name, (row) => use(row[name], aggregateOf(view)), 'number']),
  ];
  return html`<${Failure} error=${unmatched.length > 0 && { message: `There is no point ${unmatched.map(nameOf).join(', ')}.` }} />
    <${Failure} error=${all.length > series.length && { message: `The chart shows ${series.length} of ${all.length} points. The downloads have all.` }} />
    <${Doubts} client=${client} items=${items} showIntegral=${() => setView(`integral-${bucket}`)} />
    ${series.length > 0 && html`<${Chart} rows=${drawn} series=${series} range=${[from, bars ? endOf(bucket, to) : to]} bars=${bars} fromZero=${bars} height=${340} />`}
    ${bars && series.length > 0 && html`<${Table} columns=${columns} rows=${rows} rowKey=${(row) => row.at} />`}`;
}

function Trend({ tenant }) {
  const client = api(tenant);
  const given = parameters();
  const points = given.getAll('points');
  const view = VIEWS.find(([one]) => one === given.get('view'))?.[0] ?? 'line';
  const custom = Number(given.get('from')) && Number(given.get('to')) ? [Number(given.get('from')), Number(given.get('to'))] : null;
  const seconds =
    RANGES.find(([one]) => one === given.get('last'))?.[0] ?? { line: '86400', '1d': '2592000', '1mo': '31536000' }[bucketOf(view)];
  const chosen = { points, view, seconds, custom };
  const [from, to] = custom ?? last(seconds);
  const change = (changes) => keep({ tenant, ...changes });
  const load = async (request) => ({ ...(await client.get('/values/query', request)), from: request.from, to: request.to, view });
  const reply = useLive(async () => (points.length ? load(requestOf(chosen)) : null), [chosen], refreshEvery(from, to));

  const edge = (label, name, millis) =>
    html`<input type="datetime-local" aria-label=${label} value=${localText(millis)} onChange=${({ target }) => target.value && change({ [name]: new Date(target.value).getTime() })} />`;
  const chooseRange = (value) => change(value === 'custom' ? { last: null, from, to } : { last: value, from: null, to: null });
  const download = (label, format) =>
    html`<a class="button" href=${client.link('/values/query', { ...requestOf(chosen), format })} download="trend.${format}">${label}</a>`;
  const tools = html`<${Choice} label="View" options=${VIEWS} value=${view} set=${(value) => change({ view: value })} />
    <${Choice} label="Range" options=${[...RANGES, ['custom', 'From … to …']]} value=${custom ? 'custom' : seconds} set=${chooseRange} />
    ${custom && [edge('From', 'from', from), edge('To', 'to', to)]}
    ${points.length > 0 && [download('CSV', 'csv'), download('Excel', 'xlsx')]}`;
  const own = [...new Map(reply.data?.items.filter(({ device }) => !device.includes(':')).map((item) => [nameOf(item), item])).values()];
  return html`<${Card} title="Points" tools=${html`<${AddPoint} tenant=${tenant} add=${(name) => change({ points: [...new Set([...points, name])] })} />`}>
      ${
        points.length > 0 &&
        html`<div class="tools chosen">
        ${points.map((name) => html`<button class="small" aria-label="Remove ${name}" onClick=${() => change({ points: points.filter((one) => one !== name) })}>${name} ×</button>`)}
      </div>`
      }
    <//>
    <${Card} title="Chart" tools=${tools}>
      ${points.length ? shown(reply, (data) => html`<${Result} client=${client} view=${data.view} setView=${(value) => change({ view: value })} reply=${data} />`) : html`<${Empty}>Add a point to chart it. * matches any text.<//>`}
    <//>
    ${!isLimited() && html`<${Corrections} client=${client} add=${can('configure') && own.length > 0 && (() => correct(client, own))} />`}`;
}

export function Trends() {
  const tenant = currentTenant();
  return html`<${Heading} title="Trends" note=${[tenant, `Times are in ${timeZone}`, 'The address keeps this view'].filter(Boolean).join(' · ')} />
    ${tenant ? html`<${Trend} key=${tenant} tenant=${tenant} />` : html`<${Empty}>Choose a tenant in the side bar to chart its points.<//>`}`;
}
