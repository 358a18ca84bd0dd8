// What settled history costs on disk, and how quickly a day of it charts.
import assert from 'node:assert/strict';
import { UNLIMITED } from '../lib/client.mjs';
import { atMost, percentile, range, sum, timed, until } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';

const POINTS = 8;
const DAY = 86_400;
/** The seconds that a live point gathers between two compactions, and so the size of its blocks. */
const SLICE = 300;

let seed = 1;
const next = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const time = (seconds) => new Date(seconds * 1000).toISOString();

const MOST_BYTES = [1.35, 1.35, 2.35, 12];
const SHAPES = {
  'temperature, one decimal': (second) => Math.round(215 + 30 * Math.sin(second / 9000) + 2 * next()) / 10,
  'energy counter, 64 bits': (second) => 5_000_000_000 + 40 * second + Math.floor(30 * next()),
  'noisy float32': () => Number(Math.fround(220 + 20 * next()).toPrecision(8)),
  'random float64': () => next() + next() / 2147483647,
};

export function history() {
  return withSluice({ heap: '512m', settings: ['--sluice.values.settle-after=1s'] }, async (sluice) => {
    const tenant = await sluice.admin.newTenant(UNLIMITED);
    const series = Object.entries(SHAPES).map(([name, shape], index) => ({
      name,
      shape,
      device: `device-${index}`,
      // A week apart, so that each has a partition to itself.
      start: (Math.floor(Date.now() / 1000 / DAY) - 2 - 7 * index) * DAY,
    }));
    await fill(sluice, tenant, series);
    const rows = {};
    for (const one of series) rows[one.name] = await measure(sluice, tenant, one);
    console.table(rows);
    Object.entries(rows).forEach(([shape, row], place) => atMost(`bytes a value, ${shape}`, row.bytesPerValue, MOST_BYTES[place]));
    atMost('median ms to chart a day', Math.max(...Object.values(rows).map((row) => row.medianMs)), 200);
  });
}

/**
 * A day pushed at once would settle into a few large blocks, which would flatter both figures. Each round pushes one
 * slice into every gap between the blocks so far, which leaves the 288 blocks a point that live values would.
 */
async function fill(sluice, tenant, series) {
  for (const { device } of series) await tenant.call('PUT', `/devices/${device}`, { protocol: 'push' });
  for (let stride = 256; stride >= 1; stride /= 2) {
    for (let slice = stride - 1; slice < DAY / SLICE; slice += 2 * stride) {
      await tenant.call('POST', '/values', series.flatMap((one) => valuesOf(one, slice)));
    }
    await until(async () => (await sluice.admin.call('GET', '/admin/pipeline')).items.every((stage) => stage.backlog + stage.pending === 0));
    await until(async () => (await sluice.sql('SELECT count(*) FROM history_staged')) === '0');
  }
}

function valuesOf({ device, shape, start }, slice) {
  return range(SLICE).flatMap((offset) => {
    const second = slice * SLICE + offset;
    const at = time(start + second + 0.02 * next());
    return range(POINTS).map((point) => ({ device, point: `p${point}`, value: shape(second), at }));
  });
}

async function measure(sluice, tenant, { device, start }) {
  const table = await sluice.sql(`SELECT tableoid::regclass FROM history_blocks WHERE first_at / ${1000 * DAY} = ${start / DAY} LIMIT 1`);
  const chart = async (point) => {
    const query = `device=${device}&point=p${point}&from=${time(start)}&to=${time(start + DAY)}&bucket=2m&limit=1000`;
    const { items } = await tenant.call('GET', `/values/history?${query}`);
    assert.equal(sum(items.map((bucket) => bucket.count)), DAY);
  };
  const millis = [];
  for (const round of range(3 * POINTS)) millis.push(Math.round(await timed(() => chart(round % POINTS))));
  return {
    blocksPerPoint: (await sluice.sql(`SELECT count(*) FROM ${table} WHERE count > 0`)) / POINTS,
    bytesPerValue: Number(((await sluice.sql(`SELECT pg_total_relation_size('${table}')`)) / POINTS / DAY).toFixed(2)),
    firstMs: millis[0],
    medianMs: percentile(millis, 50),
  };
}
