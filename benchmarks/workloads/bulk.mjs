// Bulk throughput beside the peers, a million items, and an idle node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { item, items } from '../lib/client.mjs';
import { bareCopy } from '../lib/copy.mjs';
import { atLeast, atMost, perSecond, percentile } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { startTarget } from '../lib/target.mjs';

const ITEMS = 100_000;
const WORKERS = 64;
const IDLE_MINUTES = 6;
const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const java = (name) => ['java', '-Xmx1g', '-cp', `${path('target/classes')}:${path('target/lib')}/*`, 'dev.sluice.peers.Peers', name];

const CONTENDERS = {
  ceiling: () => peer(java('ceiling')),
  sluice: () => own({}),
  'sluice-batches': () => own({ batchSize: 100 }),
  bullmq: () => peer(['node', path('peers/bullmq.mjs')]),
  'db-scheduler': () => peer(java('db-scheduler')),
  jobrunr: () => peer(java('jobrunr')),
};

export async function bulk(names) {
  const rates = {};
  for (const name of names ?? Object.keys(CONTENDERS)) rates[name] = await CONTENDERS[name]();
  console.table(rates);
  if (names) return;
  const fastestPeer = Math.max(rates.bullmq.warm, rates['db-scheduler'].warm, rates.jobrunr.warm);
  atLeast('times the fastest peer', rates.sluice.warm / fastestPeer, 2);
  atLeast('% of the ceiling', (100 * rates.sluice.warm) / rates.ceiling.warm, 70);
  atLeast('times the fastest peer, with batchSize 100', rates['sluice-batches'].warm / fastestPeer, 10);
}

/** Items a second in the first round, and in the third, which follows 200,000 items. */
async function rounds(target, millisOfRound) {
  const rates = [];
  while (rates.length < 3) {
    rates.push(perSecond(ITEMS, await millisOfRound()));
    target.assertEachOnce(ITEMS);
  }
  return { cold: rates[0], warm: rates[2] };
}

function own(settings) {
  return withSluice({}, async (sluice) => {
    const { target, tenant, action } = await prepare(sluice, settings);
    return rounds(target, async () => (await tenant.run(action, ITEMS)).ms);
  });
}

/** A peer runs a round for each line that it is sent, and answers with the milliseconds. It borrows an idle node's servers. */
function peer([program, ...words]) {
  return withSluice({ settings: ['--sluice.roles=api'] }, async (sluice) => {
    await sluice.redis('CONFIG', 'SET', 'appendfsync', 'everysec');
    const target = await startTarget();
    const child = spawn(program, [...words, target.url, WORKERS], { env: sluice.env, stdio: ['pipe', 'pipe', 'inherit'] });
    const ended = once(child, 'exit');
    const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    try {
      return await rounds(target, async () => {
        child.stdin.write(`${ITEMS}\n`);
        return Number((await answers.next()).value);
      });
    } finally {
      child.kill('SIGKILL');
      await ended;
    }
  });
}

async function prepare({ admin }, settings) {
  await admin.call('PUT', '/admin/partitioning', { count: 1, minWorkers: WORKERS, maxWorkers: WORKERS });
  const target = await startTarget();
  const [tenant, action] = [await admin.newTenant(), await admin.newAction(target.url, settings)];
  await sleep(2500);
  return { target, tenant, action };
}

export function large() {
  return withSluice({}, async (sluice) => {
    const { target, tenant, action } = await prepare(sluice, {});
    const { warm } = await rounds(target, async () => (await tenant.run(action, ITEMS)).ms);
    const copyMs = await bareCopy(sluice, 'index int PRIMARY KEY, item text', 10 * ITEMS, (index) => [index, item(index)]);
    const million = await tenant.run(action, 10 * ITEMS);
    target.assertEachOnce(10 * ITEMS);
    console.log({ copyMs: Math.round(copyMs), itemsPerSecondOf100k: warm, million });
    atMost('time to accept, in bare COPYs', million.acceptedMs / copyMs, 3);
    atLeast('% of the 100,000-item rate', (100 * million.itemsPerSecond) / warm, 90);
  });
}

export function idle() {
  return withSluice({}, async (sluice) => {
    const target = await startTarget();
    const [tenant, action] = [await sluice.admin.newTenant(), await sluice.admin.newAction(target.url)];
    const millis = [];
    while (millis.length < 41) {
      await sleep(300);
      millis.push((await tenant.run(action, 10, items(10))).ms);
      target.assertEachOnce(10);
    }
    atMost('median ms for 10 items', percentile(millis, 50), 150);
    // The JIT compiler goes on for minutes, so every minute is shown.
    for (let minute = 1; minute <= IDLE_MINUTES; minute++) {
      const cores = await sluice.coresDuring(() => sleep(60_000));
      atMost(`% of a core in idle minute ${minute} (${(100 * cores.withServers).toFixed(1)} with the servers)`, 100 * cores.jvm, 3);
    }
  });
}
