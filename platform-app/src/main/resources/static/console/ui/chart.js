import { figure } from '../format.js';
import { html, uPlot, useEffect, useRef } from '../lib.js';
import { colour } from './theme.js';

const DAY = 86_400;

/** Making a format costs far more than using it. */
function clock(options) {
  let made;
  return (seconds) => (made ??= new Intl.DateTimeFormat('en-GB', options)).format(seconds * 1000);
}
const asMonth = clock({ month: 'short', year: 'numeric' });
const asDay = clock({ day: 'numeric', month: 'short' });
const asMinute = clock({ day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });
const asSecond = clock({ timeStyle: 'medium' });
const asMoment = clock({ dateStyle: 'medium', timeStyle: 'medium' });

function timeTicks(plot, ticks, axis, space, step) {
  if (step >= 28 * DAY) return ticks.map(asMonth);
  if (step >= DAY) return ticks.map(asDay);
  return ticks.map(ticks.at(-1) - ticks[0] > DAY / 2 ? asMinute : asSecond);
}

/** With as many digits as it takes to tell the ticks apart. */
function numberTicks(plot, ticks, axis, space, step) {
  const largest = Math.max(...ticks.map(Math.abs), step);
  const digits = Math.min(15, Math.floor(Math.log10(largest)) - Math.floor(Math.log10(step)) + 2);
  const notation = largest >= 1e15 ? 'scientific' : step >= 1000 && digits <= 4 ? 'compact' : 'standard';
  const { format } = new Intl.NumberFormat('en-US', { notation, maximumSignificantDigits: digits });
  return ticks.map((tick) => format(tick + 0));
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
      { label: 'Time', value: (plot, seconds) => (seconds ? asMoment(seconds) : '–') },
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
  const latest = useRef();
  const numberOf = (value) => (value == null ? null : Number(value.rawJSON ?? value));
  const data = [rows.map(({ at }) => Date.parse(at) / 1000), ...series.map(({ field }) => rows.map((row) => numberOf(row[field])))];
  latest.current = { range, data };
  useEffect(() => {
    const element = box.current;
    const resizing = new ResizeObserver(() => {
      if (element.clientWidth !== element.plot.width) element.plot.setSize({ width: element.clientWidth, height });
    });
    function draw(width) {
      element.plot ??= new uPlot(options({ series, height, fromZero, bars }, width, latest), latest.current.data, element);
      resizing.observe(element);
    }
    // Most charts of a large board are far below the screen.
    const nearing = new IntersectionObserver(
      (sightings) => sightings.filter((one) => one.isIntersecting).forEach((one) => draw(Math.round(one.boundingClientRect.width))),
      { rootMargin: '100%' },
    );
    const printing = () => draw(element.clientWidth);
    nearing.observe(element);
    addEventListener('beforeprint', printing);
    return () => {
      removeEventListener('beforeprint', printing);
      nearing.disconnect();
      resizing.disconnect();
      element.plot?.destroy();
      delete element.plot;
    };
  }, [JSON.stringify(series), bars]);
  useEffect(() => box.current.plot?.setData(data));
  return html`<div class="chart" style=${{ minHeight: height }} ref=${box} role="img" aria-label="Chart of ${series.map(({ label }) => label).join(' and ')}"></div>`;
}
