// Bulk throughput beside the peers, one-item groups, a million items, and an idle node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { item, items } from '../lib/client.mjs';
import { bareCopy } from '../lib/copy.mjs';
import { atLeast, atMost, inParallel, perSecond, percentile, timed, until } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { startTarget } from '../lib/target.mjs';

const ITEMS = 100_000;
const TINY_GROUPS = 20_000;
const SENDERS = 16;
const WORKERS = 64;
const IDLE_MINUTES = 6;
const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const java = (name) => ['java', '-Xmx1g', '-cp', `${path('target/classes')}:${path('target/lib')}/*`, 'dev.sluice.peers.Peers', name];

const REST = {
  type: 'rest', method: 'PATCH', headers: { 'Idempotency-Key': '{{id}}' }, body: { user: '{{item}}', note: 'For {{tenant}}' },
  auth: { type: 'bearer' }, credentials: { token: 'a-token-for-the-benchmark' },
};

const CONTENDERS = {
  ceiling: () => peer(java('ceiling')),
  sluice: () => own({}),
  'sluice-batches': () => own({ batchSize: 100 }),
  'sluice-rest': () => own(REST, 'users/{{index}}'),
  bullmq: () => peer(['node', path('peers/bullmq.mjs'), 'bulk']),
  'db-scheduler': () => peer(java('db-scheduler')),
  jobrunr: () => peer(java('jobrunr')),
};

export async function bulk(names) {
  const rates = {};
  for (const name of names ?? Object.keys(CONTENDERS)) rates[name] = await CONTENDERS[name]();
  console.table(rates);
  if (names) return;
  const fastestPeer = Math.max(rates.bullmq.warm, rates['db-scheduler'].warm, rates.jobrunr.warm);
  atLeast('times the fastest peer', rates.sluice.warm / fastestPeer, 3.5);
  atLeast('% of the ceiling', (100 * rates.sluice.warm) / rates.ceiling.warm, 70);
  atLeast("% of http's rate, for rest", (100 * rates['sluice-rest'].warm) / rates.sluice.warm, 85);
  atLeast('times the fastest peer, with batchSize 100', rates['sluice-batches'].warm / fastestPeer, 10);
}

/** One-item groups from 16 senders, against BullMQ's single jobs and previews, which store nothing. Any refusal ends the run. */
export async function tiny(names) {
  const contenders = {
    sluice: () => withSluice({}, async (sluice) => {
      const { target, tenant, action } = await prepare(sluice, {});
      const isIdle = async () => (await tenant.call('GET', '/task-groups?status=queued,running&limit=1')).items.length === 0;
      const send = () => inParallel(SENDERS, TINY_GROUPS, (index) => tenant.submit(action, Buffer.from(item(index))));
      return rounds(target, () => timed(() => send().then(() => until(isIdle))), TINY_GROUPS);
    }),
    previews: () => withSluice({}, async (sluice) => {
      const { tenant, action } = await prepare(sluice, {});
      const preview = (index) => tenant.call('POST', `/task-groups/preview?action=${action}`, Buffer.from(item(index)));
      return coldAndWarm(() => timed(() => inParallel(SENDERS, TINY_GROUPS, preview)), TINY_GROUPS);
    }),
    bullmq: () => peer(['node', path('peers/bullmq.mjs'), 'singly'], TINY_GROUPS),
  };
  const rates = {};
  for (const name of names ?? Object.keys(contenders)) rates[name] = await contenders[name]();
  console.table(rates);
  if (!names) atLeast("% of BullMQ's single jobs", (100 * rates.sluice.warm) / rates.bullmq.warm, 25);
}

/** Items a second in the first round and in the third. */
async function coldAndWarm(millisOfRound, count) {
  const rates = [];
  while (rates.length < 3) rates.push(perSecond(count, await millisOfRound()));
  return { cold: rates[0], warm: rates[2] };
}

function rounds(target, millisOfRound, count = ITEMS) {
  return coldAndWarm(async () => {
    const millis = await millisOfRound();
    target.assertEachOnce(count);
    return millis;
  }, count);
}

function own(settings, route) {
  return withSluice({}, async (sluice) => {
    const { target, tenant, action } = await prepare(sluice, settings, route);
    return rounds(target, async () => (await tenant.run(action, ITEMS)).ms);
  });
}

/** A peer runs a round for each line that it is sent, and answers with the milliseconds. It borrows an idle node's servers. */
function peer([program, ...words], count = ITEMS) {
  return withSluice({ settings: ['--sluice.roles=api'] }, async (sluice) => {
    await sluice.redis('CONFIG', 'SET', 'appendfsync', 'everysec');
    const target = await startTarget();
    const child = spawn(program, [...words, target.url, WORKERS], { env: sluice.env, stdio: ['pipe', 'pipe', 'inherit'] });
    const ended = once(child, 'exit');
    const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    try {
      return await rounds(target, async () => {
        child.stdin.write(`${count}\n`);
        return Number((await answers.next()).value);
      }, count);
    } finally {
      child.kill('SIGKILL');
      await ended;
    }
  });
}

async function prepare({ admin }, settings, route = '') {
  await admin.call('PUT', '/admin/partitioning', { count: 1, minWorkers: WORKERS, maxWorkers: WORKERS });
  const target = await startTarget();
  const [tenant, action] = [await admin.newTenant(), await admin.newAction(target.url + route, settings)];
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
    atMost('median ms for 10 items', percentile(millis, 50), 25);
    // The JIT compiler goes on for minutes, so every minute is shown.
    for (let minute = 1; minute <= IDLE_MINUTES; minute++) {
      const cores = await sluice.coresDuring(() => sleep(60_000));
      atMost(`% of a core in idle minute ${minute} (${(100 * cores.withServers).toFixed(1)} with the servers)`, 100 * cores.jvm, 3);
    }
  });
}
