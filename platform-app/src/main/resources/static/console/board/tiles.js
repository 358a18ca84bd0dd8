import { figure, literal, span, stateOf } from '../format.js';
import { html, useMemo } from '../lib.js';
import { Chart } from '../ui/chart.js';
import { theme } from '../ui/theme.js';

const TONES = ['accent', 'second', 'good', 'warn', 'bad', 'muted'];
const MOST_ALARMS = 20;
const TITLES = { alarms: 'Active alarms', table: 'Devices', use: 'Use by day', trend: 'Trend', value: 'Values' };

const distinct = (names) => [...new Set(names)];
/** As short as tells a tile's points apart. */
const nameAmong = (points) => (point) =>
  distinct(points.map(({ device }) => device)).length === 1
    ? point.point
    : distinct(points.map((one) => one.point)).length === 1
      ? point.device
      : `${point.device} / ${point.point}`;

function Reading({ point, board }) {
  const read = board.values[point.place];
  if (!read) return html`<span class="reading old"><b>–</b><small>no value yet</small></span>`;
  const { value, quality, at } = read;
  const old = read.stale || !board.live;
  const state = stateOf(point, value);
  const text =
    quality === 'bad'
      ? '–'
      : (state ?? (typeof value === 'number' ? figure(Number(value.toPrecision(Math.abs(value) < 1e4 ? 5 : 12))) : literal(value)));
  const note = [quality !== 'good' && quality, read.stale && `${span(Date.parse(board.now) - Date.parse(at))} old`]
    .filter(Boolean)
    .join(', ');
  return html`<span class="reading ${old ? 'old' : ''} ${quality}"><b>${text}</b> ${!state && quality !== 'bad' && point.unit}${note && html`<small>${note}</small>`}</span>`;
}

const Values = ({ points, board }) =>
  points.length === 1
    ? html`<p class="large"><${Reading} point=${points[0]} board=${board} /></p>`
    : html`<dl>${points.map((point) => html`<dt>${nameAmong(points)(point)}</dt><dd><${Reading} point=${point} board=${board} /></dd>`)}</dl>`;

function Devices({ points, board }) {
  const names = distinct(points.map(({ point }) => point));
  const byName = new Map(points.map((point) => [`${point.device}/${point.point}`, point]));
  const cell = (point) => html`<td>${point && html`<${Reading} point=${point} board=${board} />`}</td>`;
  return html`<div class="rows" tabindex="0"><table>
    <thead><tr><th scope="col">Device</th>${names.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
    <tbody>${distinct(points.map(({ device }) => device)).map((device) => html`<tr><th scope="row">${device}</th>${names.map((name) => cell(byName.get(`${device}/${name}`)))}</tr>`)}</tbody>
  </table></div>`;
}

function Alarms({ place, board }) {
  const alarms = board.alarms[place] ?? [];
  if (!alarms.length) return html`<p class="large ${board.live ? 'calm' : ''}">${board.live ? 'None' : 'Not known'}</p>`;
  const line = ({ rule, device, point, severity, raisedAt, acknowledged }) =>
    html`<li class=${severity}><b>${rule}</b> ${[device, point].filter(Boolean).join(' / ')}
      <small>${severity}, for ${span(Math.max(1000, Date.parse(board.now) - Date.parse(raisedAt)))}${acknowledged && ', acknowledged'}</small></li>`;
  return html`<ul class="rows" tabindex="0">${alarms.slice(0, MOST_ALARMS).map(line)}${alarms.length > MOST_ALARMS && html`<li>and more</li>`}</ul>`;
}

/** An event comes each second and new figures each minute. Preact skips a part that is the same object as before. */
function Figures({ tile, place, points, board }) {
  const chart = board.charts[place];
  return useMemo(() => plotted(tile, points, chart), [tile, chart, theme()]);
}

function plotted(tile, points, chart) {
  if (!chart) return html`<p class="muted" aria-busy="true">Loading…</p>`;
  const bars = tile.type === 'use';
  const rows = chart.at.map((at, row) => ({ at, ...chart.series.map(({ figures }) => figures[row]) }));
  const series = chart.series.map(({ unit }, field) => ({ field, unit, label: nameAmong(points)(points[field]), tone: TONES[field] }));
  const doubtful = distinct(chart.series.flatMap((one) => one.doubtful)).sort((a, b) => a - b);
  const days = doubtful.map((row) => new Date(chart.at[row]).toLocaleDateString('en-GB', { day: 'numeric', month: 'short' }));
  return html`<${Chart} key=${chart.at.length} rows=${rows} series=${series} bars=${bars} fromZero=${bars} height=${Math.max(150, innerWidth / 9)}
      range=${[Date.parse(chart.at[0]), bars ? Date.parse(chart.at.at(-1)) + 86_400_000 : Date.parse(chart.at.at(-1))]} />
    ${days.length > 0 && html`<small class="doubt">In doubt: ${days.slice(0, 6).join(', ')}${days.length > 6 && ` and ${days.length - 6} more`}</small>`}`;
}

const BODIES = { value: Values, table: Devices, alarms: Alarms, trend: Figures, use: Figures };

/** `tools` gives a tile's buttons, by its place. */
export function Tiles({ board, tools }) {
  if (board.refusal) return html`<p class="outage" role="alert">${board.refusal}</p>`;
  const banner =
    board.live === false &&
    html`<p class="outage" role="alert">Not live. ${board.now ? `This is from ${new Date(board.now).toLocaleString('en-GB')}.` : 'Sluice is not answering.'} Connecting again…</p>`;
  function show(tile, place) {
    const points = tile.points.map((at) => ({ ...board.layout.points[at], place: at }));
    const title = tile.title ?? (points.length === 1 ? `${points[0].device} / ${points[0].point}` : TITLES[tile.type]);
    return html`<section class="card tile ${tile.type}" aria-label=${title}>
      <h2>${title}</h2>
      ${points.length || tile.type === 'alarms' ? html`<${BODIES[tile.type]} tile=${tile} place=${place} points=${points} board=${board} />` : html`<p class="muted">No point matches.</p>`}
      ${tile.more && html`<small class="doubt">More points match than it can show.</small>`}${tools?.(place)}
    </section>`;
  }
  return html`${banner}<div class="board ${board.live ? '' : 'paused'}">${board.layout?.tiles.map(show)}</div>`;
}
