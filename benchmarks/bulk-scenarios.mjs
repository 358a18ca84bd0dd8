// Measures the bulk promises through the real jar. Build it first, then:
//   node benchmarks/bulk-scenarios.mjs [SCENARIO...]
// With no names it runs them all, which takes about ten minutes.
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { client, startSluice, startTarget } from './bulk-scenarios-rig.mjs';

const items = (count) => Array.from({ length: count }, (_, n) => `{"to":"user-${n}","text":"Hello ${n}"}\n`).join('');
const unique = (prefix) => `${prefix}-${Math.random().toString(36).slice(2, 10)}`;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const targets = [];
let sluice, admin;

const partitioning = (count, minWorkers, maxWorkers) =>
  admin.call('PUT', '/admin/partitioning', { count, minWorkers, maxWorkers }).then(() => sleep(2500));

async function newTenant() {
  const { name } = await admin.call('POST', '/admin/tenants', { name: unique('tenant') });
  return client(sluice, name);
}

async function newAction(behaviour, settings = {}) {
  const [name, target] = [unique('action'), await startTarget(behaviour)];
  targets.push(target);
  await admin.call('PUT', `/admin/actions/${name}`, { type: 'http', url: target.url, tenants: ['*'], ...settings });
  return { name, seen: target.seen };
}

/** Milliseconds from the start of the upload to its acceptance, and to the last outcome. */
async function run(tenant, action, count) {
  const body = items(count);
  const start = performance.now();
  const accepted = await tenant.submit(action.name, body);
  const acceptedMs = Math.round(performance.now() - start);
  const group = await tenant.finish(accepted);
  assert.equal(group.succeeded, count);
  const ms = Math.round(performance.now() - start);
  return { acceptedMs, ms, itemsPerSecond: Math.round((count / ms) * 1000) };
}

async function tenItems(tenant, action, times) {
  const all = [];
  while (all.length < times) all.push((await sleep(200).then(() => run(tenant, action, 10))).ms);
  return { medianMs: median(all), worstMs: Math.max(...all) };
}

async function throughput(count, settings) {
  await partitioning(1, 64, 64);
  const action = await newAction({}, settings);
  return { ...(await run(await newTenant(), action, count)), requests: action.seen.requests };
}

async function rate(ratePerSecond, delayMs, count) {
  await partitioning(count, 8, 8);
  await partitioning(count, 8, 256);
  const [tenant, action] = [await newTenant(), await newAction({ delayMs })];
  await admin.call('PUT', `/admin/resources/${action.name}`, { ratePerSecond });
  const groups = await Promise.all(Array.from({ length: 8 }, () => tenant.submit(action.name, items(10_000))));
  await sleep(4000);
  const start = performance.now();
  await sleep(15_000);
  const percent = Array.from({ length: 15 }, (_, second) =>
    (100 * action.seen.times.filter((at) => Math.floor((at - start) / 1000) === second).length) / ratePerSecond);
  const workers = (await admin.call('GET', '/admin/partitions')).items.map((partition) => partition.workers);
  await Promise.all(groups.map(tenant.cancel));
  const mean = percent.reduce((sum, value) => sum + value) / percent.length;
  return { percentOfLimit: +mean.toFixed(1), slowestSecond: Math.min(...percent), fastestSecond: Math.max(...percent), workers };
}

const scenarios = {
  throughput: () => throughput(100_000),
  million: () => throughput(1_000_000),
  batches: () => throughput(1_000_000, { batchSize: 100 }),
  'rate-20': () => rate(20, 5, 4),
  'rate-500': () => rate(500, 5, 4),
  // Eight workers would reach only 80% of this limit, so the pool must grow once, and then no more.
  'rate-slow': () => rate(100, 100, 1),

  async latency() {
    await partitioning(4, 8, 256);
    return tenItems(await newTenant(), await newAction({}), 25);
  },

  async overtaking() {
    await partitioning(1, 8, 8);
    const [busy, other, action] = [await newTenant(), await newTenant(), await newAction({ delayMs: 50 })];
    const large = await busy.submit(action.name, items(1_000_000));
    await sleep(2000);
    const figures = { otherTenant: await tenItems(other, action, 9), sameTenant: await tenItems(busy, action, 9) };
    await busy.cancel(large);
    return figures;
  },

  async hang() {
    await partitioning(1, 8, 8);
    const [tenant, hanging, healthy] = [await newTenant(), await newAction({ delayMs: 60_000 }, { timeout: '3s' }), await newAction({})];
    const stuck = await tenant.submit(hanging.name, items(10_000));
    const figures = await tenItems(tenant, healthy, 25);
    await tenant.finish(await tenant.cancel(stuck));
    return figures;
  },

  async overload() {
    await partitioning(4, 64, 64);
    const [tenant, action] = [await newTenant(), await newAction({ delayMs: 50, capacity: 20 })];
    const runs = await Promise.all([1, 2, 3, 4].map(() => run(tenant, action, 1500)));
    const { requests, refused } = action.seen;
    return { ms: Math.max(...runs.map(({ ms }) => ms)), floorMs: 15_000, percentRefused: +((100 * refused) / requests).toFixed(1) };
  },

  async scaling() {
    await partitioning(1, 8, 8);
    await partitioning(1, 8, 64);
    const action = await newAction({ delayMs: 120 });
    return { ...(await run(await newTenant(), action, 100_000)), floorMs: 187_500, peakOpen: action.seen.peakOpen };
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(scenarios);
names.forEach((name) => assert(name in scenarios, `${name} is not one of ${Object.keys(scenarios).join(', ')}`));
sluice = await startSluice();
admin = client(sluice);
try {
  for (const name of names) {
    console.log(name.padEnd(12), JSON.stringify(await scenarios[name]()));
    targets.splice(0).forEach((target) => target.close());
  }
} finally {
  targets.forEach((target) => target.close());
  await sluice.stop();
}
