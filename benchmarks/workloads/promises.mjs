// Fairness, limits and scaling: the bulk promises that have a figure.
import { setTimeout as sleep } from 'node:timers/promises';
import { items } from '../lib/client.mjs';
import { atLeast, atMost, percentile, range, sum } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { startTarget } from '../lib/target.mjs';

let admin;

const partitioning = (count, minWorkers, maxWorkers) =>
  admin.call('PUT', '/admin/partitioning', { count, minWorkers, maxWorkers }).then(() => sleep(2500));

async function newAction(behaviour, settings) {
  const target = await startTarget(behaviour);
  return { name: await admin.newAction(target.url, settings), seen: target.seen };
}

async function tenItems(what, tenant, action, mostMillis) {
  const millis = [];
  while (millis.length < 15) millis.push((await sleep(200).then(() => tenant.run(action.name, 10))).ms);
  atMost(`slowest ms for 10 items ${what} (median ${percentile(millis, 50)})`, Math.max(...millis), mostMillis);
}

async function rate(ratePerSecond, delayMs, partitions) {
  await partitioning(partitions, 8, 8);
  await partitioning(partitions, 8, 256);
  const calls = [];
  const [tenant, action] = [await admin.newTenant(), await newAction({ delayMs, onCall: () => calls.push(performance.now()) })];
  await admin.call('PUT', `/admin/resources/${action.name}`, { ratePerSecond });
  const groups = await Promise.all(range(8).map(() => tenant.submit(action.name, items(10_000))));
  await sleep(4000);
  const start = performance.now();
  await sleep(15_000);
  const percents = range(15).map((second) => (100 * calls.filter((at) => Math.floor((at - start) / 1000) === second).length) / ratePerSecond);
  const workers = (await admin.call('GET', '/admin/partitions')).items.map((partition) => partition.workers);
  await Promise.all(groups.map((group) => tenant.cancel(group)));
  console.log(`limit ${ratePerSecond}/s: ${(sum(percents) / percents.length).toFixed(1)}% on average, with pools of ${workers}`);
  atLeast('% of the limit in the slowest second', Math.min(...percents), 90);
  atMost('% of the limit in the fastest second', Math.max(...percents), 105);
}

const scenarios = {
  async overtaking() {
    await partitioning(1, 8, 8);
    const [busy, other, action] = [await admin.newTenant(), await admin.newTenant(), await newAction({ delayMs: 50 })];
    const large = await busy.submit(action.name, items(1_000_000));
    await sleep(2000);
    await tenItems("behind another tenant's million", other, action, 200);
    await tenItems("behind the tenant's own million", busy, action, 200);
    await busy.cancel(large);
  },

  async hang() {
    await partitioning(1, 8, 8);
    const [tenant, hanging] = [await admin.newTenant(), await newAction({ delayMs: 60_000 }, { timeout: '3s' })];
    const stuck = await tenant.submit(hanging.name, items(10_000));
    await tenItems('beside a target that hangs', tenant, await newAction({}), 1000);
    await tenant.cancel(stuck);
  },

  async rates() {
    await rate(20, 5, 4);
    await rate(500, 5, 4);
    // Eight workers would reach only 80% of this limit, so the pool must grow once, and then no more.
    await rate(100, 100, 1);
  },

  async overload() {
    await partitioning(4, 64, 64);
    const [tenant, action] = [await admin.newTenant(), await newAction({ delayMs: 50, capacity: 20 })];
    await Promise.all(range(4).map(() => tenant.run(action.name, 1500)));
    atMost('% of calls refused by a target that takes 20 at once', (100 * action.seen.refused) / action.seen.requests, 10);
  },

  async outage() {
    await partitioning(1, 8, 64);
    const [tenant, action] = [await admin.newTenant(), await newAction({ downMs: 60_000 })];
    const group = await tenant.finish(await tenant.submit(action.name, items(10_000)));
    atMost(`items failed by a minute's outage, which refused ${action.seen.refused} calls`, group.failed, 0);
  },

  async scaling() {
    await partitioning(1, 8, 8);
    await partitioning(1, 8, 64);
    const [tenant, action] = [await admin.newTenant(), await newAction({ delayMs: 120 })];
    atMost('seconds for 100,000 items of 120 ms on 8 to 64 workers', (await tenant.run(action.name, 100_000)).ms / 1000, 200);
  },
};

export function promises(names = Object.keys(scenarios)) {
  return withSluice({}, async (sluice) => {
    admin = sluice.admin;
    for (const name of names) await scenarios[name]();
  });
}
