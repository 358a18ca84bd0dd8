// Polled values: how many, and how soon they reach their readers.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { items } from '../lib/client.mjs';
import { atLeast, atMost, perSecond, percentile, timed, until } from '../lib/figures.mjs';
import { POINTS, startMeters } from '../lib/meters.mjs';
import { withSite } from '../lib/site.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { startDistantTarget } from '../lib/target.mjs';

const answeredPolls = (sluice) => sluice.metric(/^sluice_polls_seconds_count.*answered/);

/** Runs `work` while meters are polled, then checks that every reading reached the reader and history. */
export function withMeters(count, options, work) {
  return withSluice(options, (sluice) =>
    withSite(sluice, async (site) => {
      const stopMeters = await startMeters(site, count);
      await work(sluice, site);
      await stopMeters();
      let polls;
      await until(async () => {
        const before = await answeredPolls(sluice);
        await sleep(2000);
        return before === (polls = await answeredPolls(sluice));
      });
      await site.drained();
      assert.equal(site.bad, 0, 'values of bad quality');
      await site.assertNothingLost(polls * POINTS, count * POINTS);
    }));
}

export function poll() {
  return withMeters(500, { heap: '1g', settings: ['--sluice.values.settle-after=1m'] }, async (sluice, site) => {
    await sleep(60_000);
    const read = async () => ({
      polls: await answeredPolls(sluice),
      late: await sluice.metric(/^sluice_polls_late_total/),
      backlog: await site.backlog(),
    });
    const before = await read();
    let cores, after;
    const millis = await timed(async () => {
      cores = await sluice.coresDuring(() => sleep(60_000));
      after = await read();
    });
    const polls = after.polls - before.polls;
    console.log({ cores, backlogBefore: before.backlog, backlogAfter: after.backlog });
    atLeast('thousands of points a second', Math.round(perSecond(polls * POINTS, millis) / 100) / 10, 48);
    atMost('% of polls late', (100 * (after.late - before.late)) / polls, 0.1);
  });
}

export function latency() {
  return withMeters(50, { heap: '512m' }, async (sluice, site) => {
    const action = await sluice.admin.newAction(await startDistantTarget());
    const million = items(1_000_000);
    await site.tenant.run(action, 200_000);
    await sleep(90_000);
    const alone = await measure(sluice, site, () => sleep(60_000));
    const withBulk = await measure(sluice, site, () => site.tenant.run(action, 1_000_000, million).then(console.log));
    console.table({ alone, withBulk });
    atMost('p99 ms to an SSE client', alone.live, 150);
    atMost('p99 ms to a durable consumer', alone.durable, 50);
    atMost('p99 ms to the mirror', alone.mirror, 2000);
    atMost('cores, with PostgreSQL and Redis', alone.cores, 0.5);
    for (const reader of ['live', 'durable', 'mirror']) atMost(`${reader} p99 under bulk, in times`, withBulk[reader] / alone[reader], 2);
  });
}

async function measure(sluice, site, work) {
  const [live, durable, mirror] = [(site.liveLags = []), (site.durableLags = []), []];
  const onePointOfEach = await sluice.sql('SELECT ARRAY(SELECT min(id) FROM points GROUP BY device_id)');
  // The age of the oldest reading that the mirror lacks: a meter's next one follows its newest by a second.
  const psql = spawn('psql', ['-XAtq'], { env: sluice.env, stdio: ['pipe', 'pipe', 'inherit'] });
  psql.stdin.end(`SELECT round(1000 * extract(epoch FROM clock_timestamp() - min(measured_at))) - 1000 FROM point_values
    WHERE point_id = ANY ('${onePointOfEach}') \\watch 0.2\n`);
  createInterface({ input: psql.stdout }).on('line', (line) => line && mirror.push(Number(line)));
  try {
    const { withServers } = await sluice.coresDuring(work);
    return { live: percentile(live, 99), durable: percentile(durable, 99), mirror: percentile(mirror, 99), cores: +withServers.toFixed(2) };
  } finally {
    psql.kill();
    site.liveLags = site.durableLags = undefined;
  }
}
