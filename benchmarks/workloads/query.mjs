// Long and wide queries, and what storing their values costs, beside VictoriaMetrics on the same values.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { UNLIMITED } from '../lib/client.mjs';
import { atLeast, atMost, inParallel, percentile, perSecond, range, sum, timed, until } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { withVictoria } from '../lib/victoria.mjs';

const DAY = 86_400;
const YEAR = 365 * DAY;
const WIDE = 100;
const VALUES_PER_REQUEST = 20_000;
const REQUESTS_IN_A_ROUND = 510;
const SENDERS = 4;
const MOST_BACKLOG = 300_000;
const end = Math.floor(Date.now() / 1000 / DAY) * DAY;

/** From 0 to 12, with no pattern that a compressor could find. */
function noise(seed) {
  const mixed = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d);
  return (Math.imul(mixed ^ (mixed >>> 12), 0x297a2d39) >>> 15) % 13;
}

const energy = (second) => (4 * (second - end + YEAR) + (noise(second) % 4)) / 10;
const power = (second, point) => (2000 + 10 * point + Math.round(300 * Math.sin(second / 9000)) + noise(second ^ (point << 20))) / 10;

/** Each request is some series' values over the same seconds. */
const requests = [
  ...range(Math.ceil(YEAR / VALUES_PER_REQUEST)).map((index) => {
    const from = end - YEAR + index * VALUES_PER_REQUEST;
    return { device: 'meter', points: ['energy'], from, seconds: Math.min(VALUES_PER_REQUEST, end - from), value: energy };
  }),
  ...range((DAY * WIDE) / VALUES_PER_REQUEST).map((index) => {
    const seconds = VALUES_PER_REQUEST / WIDE;
    return { device: 'panel', points: range(WIDE).map((point) => `p${point}`), from: end - DAY + index * seconds, seconds, value: power };
  }),
];
const VALUES = YEAR + DAY * WIDE;

/** The last six minutes of 100 other points, as a gateway pushes them: a second at a time. */
const recentFrom = () => Math.floor(Date.now() / 60_000) * 60 - 360;
const recentRequests = (from) => range(360).map((second) => ({ device: 'live', points: range(WIDE).map((point) => `p${point}`), from: from + second, seconds: 1, value: power }));

function linesOf({ device, points, from, seconds, value }, line) {
  let text = '';
  for (let second = from; second < from + seconds; second++) {
    for (let index = 0; index < points.length; index++) text += line(device, points[index], value(second, index), second);
  }
  return Buffer.from(text);
}

/** The bodies are made while the clock stands, since making them would take a large share of the cores. */
async function timeStoring(line, send, drained = () => {}) {
  let took = 0;
  for (let first = 0; first < requests.length; first += REQUESTS_IN_A_ROUND) {
    const bodies = requests.slice(first, first + REQUESTS_IN_A_ROUND).map((request) => linesOf(request, line));
    took += await timed(() => inParallel(SENDERS, bodies.length, (index) => send(bodies[index], index)).then(drained));
  }
  return took;
}

async function median(work) {
  const millis = [];
  for (const _ of range(11)) millis.push(await timed(work));
  return { first: millis[0], median: percentile(millis, 50) };
}

function measureSluice() {
  return withSluice({ heap: '256m' }, async (sluice) => {
    const tenant = await sluice.admin.newTenant(UNLIMITED);
    for (const device of ['meter', 'panel', 'live']) await tenant.call('PUT', `/devices/${device}`, { protocol: 'push' });
    const backlog = async () => Math.max(...(await sluice.admin.call('GET', '/admin/pipeline')).items.map((stage) => stage.backlog + stage.pending));
    const line = (device, point, value, second) => `{"device":"${device}","point":"${point}","value":${value},"at":${second}000}\n`;
    async function send(body, index) {
      while (index % SENDERS === 0 && (await backlog()) > MOST_BACKLOG) await sleep(20);
      await tenant.call('POST', '/values', body);
    }
    const took = await timeStoring(line, send, () => until(async () => (await backlog()) === 0));
    await sluice.sql('UPDATE history_staged SET settle_by = now()');
    await until(async () => (await sluice.sql('SELECT count(*) FROM history_staged')) === '0');
    await sluice.sql('UPDATE history_unsummarized SET due_at = now()');
    await until(async () => (await sluice.sql('SELECT count(*) FROM history_unsummarized')) === '0');

    const ask = (device, from, bucket, aggregates, check, to = end) => async () => {
      const query = { points: [{ device, point: '*' }], from: from * 1000, to: to * 1000, bucket, timeZone: 'Europe/Berlin', aggregates };
      check((await tenant.call('POST', '/values/query', query)).items);
    };
    const counts = (values) => (items) => assert.equal(sum(items.map((item) => item.count)), values);
    const rose = (items) => assert.ok(Math.abs(sum(items.map((item) => item.increase)) - energy(end - 1) + energy(end - YEAR)) < 0.01);
    const tables = "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname ~ '^history_(blocks_|summaries)'";
    async function recent(from) {
      for (const request of recentRequests(from)) await tenant.call('POST', '/values', linesOf(request, line));
      await until(async () => (await backlog()) === 0);
      return median(ask('live', from, '1m', ['avg', 'count'], counts(360 * WIDE), from + 360));
    }
    return {
      took,
      bytes: Number(await sluice.sql(tables)),
      year: await median(ask('meter', end - YEAR, '1mo', ['increase', 'timeAvg', 'count'], (items) => (rose(items), counts(YEAR)(items)))),
      day: await median(ask('panel', end - DAY, '15m', ['timeAvg', 'count'], counts(DAY * WIDE))),
      unsummarized: await median(ask('panel', end - DAY, '5m', ['timeAvg', 'count'], counts(DAY * WIDE))),
      recent: await recent(recentFrom()),
    };
  });
}

function measureVictoria() {
  return withVictoria(async (victoria) => {
    const line = (device, point, value, second) => `${device}{point="${point}"} ${value} ${second}000\n`;
    const took = await timeStoring(line, victoria.push);
    const bytes = await victoria.settle(VALUES);
    const ask = (query, from, step, series, to = end) => async () => assert.equal((await victoria.range(query, from + step, to, step)).length, series);
    async function recent(from) {
      for (const request of recentRequests(from)) await victoria.push(linesOf(request, line));
      await victoria.settle(VALUES + 360 * WIDE);
      return median(ask('avg_over_time(live[1m])', from, 60, WIDE, from + 360));
    }
    return {
      took,
      bytes,
      year: await median(ask('increase(meter[730h])', end - YEAR, YEAR / 12, 1)),
      day: await median(ask('avg_over_time(panel[15m])', end - DAY, 900, WIDE)),
      unsummarized: await median(ask('avg_over_time(panel[5m])', end - DAY, 300, WIDE)),
      recent: await recent(recentFrom()),
    };
  });
}

export async function query() {
  const [ours, theirs] = [await measureSluice(), await measureVictoria()];
  const row = (of) => ({ Sluice: Number(of(ours).toPrecision(3)), VictoriaMetrics: Number(of(theirs).toPrecision(3)), ratio: Number((of(ours) / of(theirs)).toPrecision(2)) });
  const rows = {
    'values stored a second': row(({ took }) => perSecond(VALUES, took)),
    'bytes a value': row(({ bytes }) => bytes / VALUES),
    'ms for a year by month': row(({ year }) => year.median),
    'the first time': row(({ year }) => year.first),
    'ms for 100 points by 15m': row(({ day }) => day.median),
    'by 5m, which no summary serves': row(({ unsummarized }) => unsummarized.median),
    'their last six minutes by 1m': row(({ recent }) => recent.median),
  };
  console.table(rows);
  atMost('ms for a year by month', ours.year.median, 300);
  atMost('ms for a day of 100 points', ours.day.median, 500);
  atMost('bytes a value', ours.bytes / VALUES, 0.8);
  atMost("a day by 5m, in times VictoriaMetrics' time", ours.unsummarized.median / theirs.unsummarized.median, 2);
  atMost("the last six minutes, in times VictoriaMetrics' time", ours.recent.median / theirs.recent.median, 3);
  atLeast("% of VictoriaMetrics' rate of storing", (100 * theirs.took) / ours.took, 20);
}
