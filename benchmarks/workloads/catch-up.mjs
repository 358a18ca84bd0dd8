// A consumer group that is away for an hour's values at 4,800 a second, with a subscription's default settings.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, perSecond, range, timed, until } from '../lib/figures.mjs';
import { POINTS } from '../lib/meters.mjs';
import { pointName } from '../lib/site.mjs';
import { withSluice } from '../lib/sluice.mjs';

const GROUP = '/subscriptions/all/groups/away';
const DEVICES = 50;
const SECONDS = 3600;
const VALUES = DEVICES * POINTS * SECONDS;
const MOST_BACKLOG = 100_000;

export function catchUp() {
  return withSluice({}, async (sluice) => {
    const tenant = await sluice.admin.newTenant({ valuesPerSecond: 1e9 });
    for (const device of range(DEVICES)) await tenant.call('PUT', `/devices/meter-${device}`, { protocol: 'push' });
    await tenant.call('PUT', '/subscriptions/all', { points: [{ device: '*', point: '*' }], deliveryReliability: 'durable' });
    await tenant.call('PUT', GROUP, { startFrom: 'earliest', ackTimeout: '5m' });

    const pushMs = await timed(() => pushAnHour(sluice, tenant));
    await until(async () => (await tenant.call('GET', GROUP)).backlog === VALUES);
    const archiveBytes = Number(await sluice.sql("SELECT pg_total_relation_size('subscription_archive')"));
    const pullMs = await timed(() => pullAll(tenant));

    const peak = Number(/used_memory_peak:(\d+)/.exec(await sluice.redis('info', 'memory'))[1]);
    console.log({ pushedPerSecond: perSecond(VALUES, pushMs), pulledPerSecond: perSecond(VALUES, pullMs), archiveBytesPerValue: archiveBytes / VALUES });
    atMost('MB of Redis at its peak', peak / 2 ** 20, 256);
  });
}

/** One push is a second's readings. They are sent as fast as the pipeline takes them. */
async function pushAnHour(sluice, tenant) {
  const start = Date.now() - 1000 * SECONDS;
  const backlog = async () => Math.max(...(await sluice.admin.call('GET', '/admin/pipeline')).items.map((stage) => stage.backlog));
  const seconds = range(SECONDS).values();
  const send = async () => {
    for (const second of seconds) {
      while (second % 5 === 0 && (await backlog()) > MOST_BACKLOG) await sleep(50);
      const at = new Date(start + 1000 * second).toISOString();
      const lines = range(DEVICES * POINTS).map((index) =>
        `{"device":"meter-${Math.floor(index / POINTS)}","point":"${pointName(index % POINTS)}","value":${Math.floor(2200 + 200 * Math.random()) / 10},"at":"${at}"}`);
      await tenant.call('POST', '/values', Buffer.from(lines.join('\n')));
    }
  };
  await Promise.all([send(), send()]);
}

async function pullAll(tenant) {
  const bySecond = new Map();
  for (;;) {
    const { deliveries, gap } = await tenant.call('POST', `${GROUP}/pull`, { consumer: 'one', max: 1000, wait: '2s' });
    assert(!gap, 'The durable channel dropped values');
    if (!deliveries.length) break;
    for (const { values } of deliveries) for (const { at } of values) bySecond.set(at, (bySecond.get(at) ?? 0) + 1);
    await tenant.call('POST', `${GROUP}/ack`, { ids: deliveries.map(({ id }) => id) });
  }
  assert.deepEqual([...bySecond.values()], Array(SECONDS).fill(DEVICES * POINTS), 'values of each second');
}
