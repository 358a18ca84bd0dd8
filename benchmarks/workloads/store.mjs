// How fast pushes reach history, beside InfluxDB, which also syncs before it answers.
import assert from 'node:assert/strict';
import { UNLIMITED } from '../lib/client.mjs';
import { cpuForEach } from '../lib/cpu.mjs';
import { atLeast, inParallel, perSecond, range, timed, until } from '../lib/figures.mjs';
import { withInflux } from '../lib/influx.mjs';
import { withSluice } from '../lib/sluice.mjs';

const START = Date.now() - 2 * 86_400_000;

const FORMATS = {
  JSON: { path: '/api/v1/values', line: (device, point, value, at) => `{"device":"${device}","point":"${point}","value":${value},"at":${at}}\n` },
  lines: { path: '/write?db=bench&precision=ms', line: (device, point, value, at) => `${device} ${point}=${value} ${at}\n` },
};

/** Each round is `requests` pushes of `values`, which go round all points of all devices a second at a time. */
const LOADS = {
  deep: { devices: 1, points: 100, values: 20_000, requests: 200, senders: 4 },
  wide: { devices: 100, points: 100, values: 5000, requests: 800, senders: 4 },
  single: { devices: 100, points: 10, values: 1, requests: 40_000, senders: 32 },
};
const ROUNDS = 3;

function bodyOf({ devices, points, values }, format, request) {
  let text = '';
  for (let index = request * values; index < (request + 1) * values; index++) {
    const [device, second] = [Math.floor(index / points) % devices, Math.floor(index / points / devices)];
    text += format.line(`device-${device}`, `p${index % points}`, Math.floor(2200 + 200 * Math.random()) / 10, START + 1000 * second);
  }
  return Buffer.from(text);
}

/** Resolves to each round's values a second. The bodies are made while the clock stands. */
async function rounds(load, format, client, around) {
  const rates = [];
  for (const round of range(ROUNDS)) {
    const bodies = range(load.requests).map((index) => bodyOf(load, format, round * load.requests + index));
    const send = () => inParallel(load.senders, bodies.length, (index) => client.text('POST', format.path, bodies[index]));
    rates.push(perSecond(load.values * load.requests, await timed(() => around(send))));
  }
  return { cold: rates[0], warm: rates.at(-1) };
}

const total = (load) => ROUNDS * load.requests * load.values;

function onInflux(load) {
  return withInflux(async ({ client, count }) => {
    const rates = await rounds(load, FORMATS.lines, client, (send) => send());
    assert.equal(await count(), total(load));
    return rates;
  });
}

function onSluice(load, format) {
  return withSluice({ heap: '512m' }, async (sluice) => {
    const tenant = await sluice.admin.newTenant(UNLIMITED);
    for (const device of range(load.devices)) await tenant.call('PUT', `/devices/device-${device}`, { protocol: 'push' });
    const isDrained = async () => (await sluice.admin.call('GET', '/admin/pipeline')).items.every((stage) => stage.backlog + stage.pending === 0);
    let micros;
    const rates = await rounds(load, format, tenant, async (send) => {
      micros = await cpuForEach(sluice.pid, load.values * load.requests, () => send().then(() => until(isDrained)));
    });
    const stored = 'SELECT sum(count) FROM (SELECT count FROM history_staged UNION ALL SELECT count FROM history_blocks) AS parts';
    assert.equal(Number(await sluice.sql(stored)), total(load));
    console.log('µs a value, warm:', JSON.stringify(micros));
    return rates;
  });
}

export async function store(parts = Object.keys(LOADS)) {
  for (const name of parts) {
    const load = LOADS[name];
    const rows = { InfluxDB: await onInflux(load), JSON: await onSluice(load, FORMATS.JSON), lines: await onSluice(load, FORMATS.lines) };
    console.table(rows);
    atLeast(`${name}, JSON, in times InfluxDB's rate`, rows.JSON.warm / rows.InfluxDB.warm, name === 'single' ? 0.5 : 0.75);
    atLeast(`${name}, line protocol, in times InfluxDB's rate`, rows.lines.warm / rows.InfluxDB.warm, name === 'single' ? 0.5 : 1);
  }
}
