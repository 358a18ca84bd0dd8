import { html, uPlot, useEffect, useRef } from '../lib.js';
import { colour } from './theme.js';

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 4 });
const clock = (seconds, withDate) =>
  new Date(seconds * 1000).toLocaleString('en-GB', withDate ? { day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' } : { timeStyle: 'medium' });

function options(series, width, height, fromZero) {
  const axis = { stroke: () => colour('muted'), grid: { stroke: () => colour('line'), width: 1 }, ticks: { show: false }, font: '11px system-ui' };
  const numbers = { ...axis, size: 52, values: (plot, ticks) => ticks.map(compact.format) };
  const scale = fromZero ? { range: (plot, min, max) => [0, Math.max(max ?? 0, 1) * 1.1] } : {};
  return {
    width,
    height,
    cursor: { drag: { x: false }, y: false },
    scales: { y: scale, right: scale },
    axes: [
      { ...axis, size: 26, space: 100, values: (plot, ticks) => ticks.map((tick) => clock(tick, ticks.at(-1) - ticks[0] > 43_200)) },
      numbers,
      ...(series.some(({ right }) => right) ? [{ ...numbers, size: 40, scale: 'right', side: 1, grid: { show: false } }] : []),
    ],
    series: [
      { label: 'Time', value: (plot, seconds) => (seconds ? clock(seconds) : '–') },
      ...series.map(({ label, tone = 'accent', right, fill }) => ({
        label,
        scale: right ? 'right' : 'y',
        width: 1.75,
        stroke: () => colour(tone),
        fill: fill ? () => `${colour(tone)}22` : undefined,
        paths: right ? uPlot.paths.stepped({ align: 1 }) : undefined,
      })),
    ],
  };
}

/** Plots rows that have an `at`. A series is {field, label, tone, right, fill}. */
export function Chart({ rows, series, height = 170, fromZero = true }) {
  const box = useRef();
  const plot = useRef();
  const data = [rows.map(({ at }) => Date.parse(at) / 1000), ...series.map(({ field }) => rows.map((row) => Number(row[field]?.rawJSON ?? row[field])))];
  useEffect(() => {
    const element = box.current;
    plot.current = new uPlot(options(series, element.clientWidth, height, fromZero), data, element);
    const resizing = new ResizeObserver(() => plot.current.setSize({ width: element.clientWidth, height }));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      plot.current.destroy();
    };
  }, []);
  useEffect(() => plot.current.setData(data));
  return html`<div class="chart" ref=${box} role="img" aria-label="Chart of ${series.map(({ label }) => label).join(' and ')}"></div>`;
}
