// Twenty minutes of both halves: 4,800 polled points and 1,000 items a second, in groups of many sizes.
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, percentile } from '../lib/figures.mjs';
import { startTarget } from '../lib/target.mjs';
import { withMeters } from './polling.mjs';

const MINUTES = 20;
const GROUP_SIZES = [10, 100, 1000, 10_000];

export function soak() {
  return withMeters(50, {}, async (sluice, site) => {
    const target = await startTarget({ delayMs: 10 });
    const action = await sluice.admin.newAction(target.url);
    await sluice.admin.call('PUT', `/admin/resources/${action}`, { ratePerSecond: 1000 });
    const samples = [];
    const observe = async () => {
      while (samples.length < MINUTES) samples.push(await sleep(60_000).then(() => sample(sluice)));
    };
    const submit = async () => {
      for (let turn = 0; samples.length < MINUTES; turn++) {
        const size = GROUP_SIZES[turn % GROUP_SIZES.length];
        await site.tenant.run(action, size);
        target.assertEachOnce(size);
      }
    };
    await Promise.all([observe(), submit()]);
    console.table(samples);
    console.log({ items: target.seen.requests, values: site.pulled });
    for (const name of Object.keys(samples[0])) {
      const median = (from) => percentile(samples.slice(from, from + 5).map((figures) => figures[name]), 50);
      atMost(`% growth of ${name}, minutes 6-10 to 16-20`, 100 * (median(15) / median(5) - 1), 10);
    }
  });
}

async function sample(sluice) {
  const redis = await sluice.redis('INFO');
  const ofRedis = (name) => Number(redis.match(new RegExp(`^${name}:(\\d+)`, 'm'))[1]);
  const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));
  await sluice.collectGarbage();
  return {
    heapMb: megabytes(await sluice.metric(/^jvm_gc_live_data_size_bytes/)),
    threads: await sluice.metric(/^jvm_threads_live_threads/),
    openFiles: await sluice.metric(/^process_files_open_files/),
    postgresConnections: Number(await sluice.sql('SELECT count(*) FROM pg_stat_activity WHERE client_port IS NOT NULL')),
    redisConnections: ofRedis('connected_clients'),
    redisMb: megabytes(ofRedis('used_memory')),
  };
}
