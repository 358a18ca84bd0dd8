import { figure } from '../format.js';
import { html, uPlot, useEffect, useRef } from '../lib.js';
import { colour } from './theme.js';

const DAY = 86_400;
const clock = (seconds, format) => new Date(seconds * 1000).toLocaleString('en-GB', format);

function timeTicks(plot, ticks, axis, space, step) {
  if (step >= 28 * DAY) return ticks.map((tick) => clock(tick, { month: 'short', year: 'numeric' }));
  if (step >= DAY) return ticks.map((tick) => clock(tick, { day: 'numeric', month: 'short' }));
  const long = ticks.at(-1) - ticks[0] > DAY / 2;
  return ticks.map((tick) =>
    clock(tick, long ? { day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' } : { timeStyle: 'medium' }),
  );
}

/** With as many digits as it takes to tell the ticks apart. */
function numberTicks(plot, ticks, axis, space, step) {
  const largest = Math.max(...ticks.map(Math.abs), step);
  const digits = Math.min(15, Math.floor(Math.log10(largest)) - Math.floor(Math.log10(step)) + 2);
  const notation = largest >= 1e15 ? 'scientific' : step >= 1000 && digits <= 4 ? 'compact' : 'standard';
  return ticks.map((tick) => (tick + 0).toLocaleString('en-US', { notation, maximumSignificantDigits: digits }));
}

/** A series' share of each bucket, beside the others'. */
function barsOf(index, count) {
  const width = (plot) => (0.8 * (plot.scales.x.max - plot.scales.x.min)) / plot.data[0].length / count;
  return uPlot.paths.bars({
    disp: {
      x0: { unit: 1, values: (plot) => plot.data[0].map((at) => at + index * width(plot)) },
      size: { unit: 1, values: (plot) => [width(plot)] },
    },
  });
}

/** A value between two gaps has no line, so it gets a dot. */
const lonely = (plot, series) =>
  plot.data[series].flatMap((value, i, all) => (value != null && all[i - 1] == null && all[i + 1] == null ? [i] : []));

function options({ series, height, fromZero, bars }, width, latest) {
  const axis = {
    stroke: () => colour('muted'),
    grid: { stroke: () => colour('line'), width: 1 },
    ticks: { show: false },
    font: '11px system-ui',
    labelFont: '11px system-ui',
  };
  const scaleOf = ({ right, unit }) => (right ? 'right' : `y ${unit ?? ''}`);
  const scales = [...new Map(series.map((one) => [scaleOf(one), one.unit]))];
  const withZero = (plot, min, max) => [Math.min(min ?? 0, 0) * 1.1, (bars ? max || 1 : Math.max(max ?? 0, 1)) * 1.1];
  const fitted = (plot, min, max) =>
    min == null
      ? [0, 1]
      : min === max
        ? [min - (Math.abs(min) / 100 || 1), max + (Math.abs(max) / 100 || 1)]
        : [min - (max - min) / 10, max + (max - min) / 10];
  return {
    width,
    height,
    cursor: { drag: { x: false }, y: false },
    scales: {
      x: { range: (plot, min, max) => latest.current.range?.map((millis) => millis / 1000) ?? [min, max] },
      ...Object.fromEntries(scales.map(([scale]) => [scale, { range: fromZero ? withZero : fitted }])),
    },
    axes: [
      { ...axis, size: 26, space: 100, values: timeTicks },
      ...scales.map(([scale, unit], index) => ({
        ...axis,
        scale,
        label: unit ?? undefined,
        labelSize: 14,
        side: index ? 1 : 3,
        values: numberTicks,
        size: (plot, ticks) => 16 + 6.5 * Math.max(3, ...(ticks ?? []).map((tick) => tick.length)),
        ...(index && { grid: { show: false } }),
      })),
    ],
    series: [
      { label: 'Time', value: (plot, seconds) => (seconds ? clock(seconds, { dateStyle: 'medium', timeStyle: 'medium' }) : '–') },
      ...series.map(({ label, tone = 'accent', right, fill, unit }, index) => ({
        label,
        scale: scaleOf({ right, unit }),
        width: bars ? 0 : 1.75,
        value: (plot, value) => figure(value, unit),
        stroke: () => colour(tone),
        fill: bars ? () => colour(tone) : fill ? () => `${colour(tone)}22` : undefined,
        paths: bars ? barsOf(index, series.length) : right ? uPlot.paths.stepped({ align: 1 }) : undefined,
        points: { show: false, filter: bars ? undefined : lonely },
      })),
    ],
  };
}

/**
 * Plots rows that have an `at`, and leaves a gap where a field is null. A series is {field, label, unit, tone, right, fill},
 * and each unit has its own axis. `range` fixes the time axis, in milliseconds.
 */
export function Chart({ rows, series, range, bars, height = 170, fromZero = true }) {
  const box = useRef();
  const plot = useRef();
  const latest = useRef();
  latest.current = { range };
  const numberOf = (value) => (value == null ? null : Number(value.rawJSON ?? value));
  const data = [rows.map(({ at }) => Date.parse(at) / 1000), ...series.map(({ field }) => rows.map((row) => numberOf(row[field])))];
  useEffect(() => {
    const element = box.current;
    plot.current = element.plot = new uPlot(options({ series, height, fromZero, bars }, element.clientWidth, latest), data, element);
    const resizing = new ResizeObserver(() => plot.current.setSize({ width: element.clientWidth, height }));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      plot.current.destroy();
    };
  }, [JSON.stringify(series), bars]);
  useEffect(() => plot.current.setData(data));
  return html`<div class="chart" ref=${box} role="img" aria-label="Chart of ${series.map(({ label }) => label).join(' and ')}"></div>`;
}
