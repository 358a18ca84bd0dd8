// Bulk throughput beside the peers, one-item groups, a million items, and an idle node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { item, items } from '../lib/client.mjs';
import { bareCopy } from '../lib/copy.mjs';
import { cpuForEach } from '../lib/cpu.mjs';
import { atLeast, atMost, inParallel, perSecond, percentile, timed, until } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { startTarget } from '../lib/target.mjs';

const ITEMS = 100_000;
const TINY_GROUPS = 20_000;
const SENDERS = 16;
const WORKERS = 64;
const ONE_PARTITION = { count: 1, minWorkers: WORKERS, maxWorkers: WORKERS };
const IDLE_MINUTES = 6;
const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const java = (name) => ['java', '-Xmx1g', '-cp', `${path('target/classes')}:${path('target/lib')}/*`, 'dev.sluice.peers.Peers', name];

const node = (name, adding = 'bulk') => ['node', path(`peers/${name}.mjs`), adding];

const REST = {
  type: 'rest', method: 'PATCH', headers: { 'Idempotency-Key': '{{id}}' }, body: { user: '{{item}}', note: 'For {{tenant}}' },
  auth: { type: 'bearer' }, credentials: { token: 'a-token-for-the-benchmark' },
};

const CONTENDERS = {
  'java-loop': () => peer(java('ceiling')),
  'undici-loop': () => peer(node('loop')),
  sluice: () => own({}),
  'sluice-batches': () => own({ batchSize: 100 }),
  'sluice-rest': () => own(REST, 'users/{{index}}'),
  graphile: () => peer(node('graphile')),
  bullmq: () => peer(node('bullmq')),
  'db-scheduler': () => peer(java('db-scheduler')),
  jobrunr: () => peer(java('jobrunr')),
};

export async function bulk(names) {
  const rates = {};
  for (const name of names ?? Object.keys(CONTENDERS)) rates[name] = await CONTENDERS[name]();
  console.table(rates);
  if (names) return;
  const fastestPeer = Math.max(rates.graphile.warm, rates.bullmq.warm, rates['db-scheduler'].warm, rates.jobrunr.warm);
  atLeast('times the fastest peer', rates.sluice.warm / fastestPeer, 2);
  atLeast('% of the ceiling', (100 * rates.sluice.warm) / Math.max(rates['java-loop'].warm, rates['undici-loop'].warm), 70);
  atLeast("% of http's rate, for rest", (100 * rates['sluice-rest'].warm) / rates.sluice.warm, 85);
  atLeast('times the fastest peer, with batchSize 100', rates['sluice-batches'].warm / fastestPeer, 10);
}

/** One-item groups from 16 senders, against the peers' single jobs and previews, which store nothing. Any refusal ends the run. */
export async function tiny(names) {
  const groups = (partitioning) => withSluice({}, async (sluice) => {
    const { target, tenant, action } = await prepare(sluice, {}, '', partitioning);
    const isIdle = async () => (await tenant.call('GET', '/task-groups?status=queued,running&limit=1')).items.length === 0;
    const send = () => inParallel(SENDERS, TINY_GROUPS, (index) => tenant.submit(action, Buffer.from(item(index))));
    return profiledRounds(sluice, target, () => send().then(() => until(isIdle)), TINY_GROUPS);
  });
  const contenders = {
    sluice: () => groups(ONE_PARTITION),
    'sluice-defaults': () => groups(null),
    previews: () => withSluice({}, async (sluice) => {
      const { tenant, action } = await prepare(sluice, {});
      const preview = (index) => tenant.call('POST', `/task-groups/preview?action=${action}`, Buffer.from(item(index)));
      return coldAndWarm(() => timed(() => inParallel(SENDERS, TINY_GROUPS, preview)), TINY_GROUPS);
    }),
    graphile: () => peer(node('graphile', 'singly'), TINY_GROUPS),
    bullmq: () => peer(node('bullmq', 'singly'), TINY_GROUPS),
  };
  const rates = {};
  for (const name of names ?? Object.keys(contenders)) rates[name] = await contenders[name]();
  console.table(rates);
  if (names) return;
  atLeast("times Graphile Worker's single jobs", rates.sluice.warm / rates.graphile.warm, 2);
  atLeast("% of BullMQ's single jobs, on the default partitions", (100 * rates['sluice-defaults'].warm) / rates.bullmq.warm, 40);
}

/** Jobs that do nothing, in one Node.js process. */
export async function pull(names) {
  const contenders = {
    sluice: () => withSluice({}, async (sluice) => {
      const tenant = await sluice.admin.newTenant();
      await sluice.admin.call('PUT', '/admin/actions/pulled', { type: 'pull', tenants: ['*'] });
      const { key } = await sluice.admin.call('POST', '/admin/actions/pulled/keys', {});
      const worker = spawn('node', [path('peers/sluice-worker.mjs'), tenant.url, 'pulled', key], { stdio: 'inherit' });
      const body = items(ITEMS);
      return coldAndWarm(async () => (await tenant.run('pulled', ITEMS, body)).ms, ITEMS).finally(() => worker.kill());
    }),
    graphile: () => peer(node('graphile', 'idle')),
    bullmq: () => peer(node('bullmq', 'idle')),
  };
  const rates = {};
  for (const name of names ?? Object.keys(contenders)) rates[name] = await contenders[name]();
  console.table(rates);
  if (names) return;
  atLeast("times BullMQ's jobs", rates.sluice.warm / rates.bullmq.warm, 2);
  atLeast("times Graphile Worker's jobs", rates.sluice.warm / rates.graphile.warm, 1);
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
    target?.assertEachOnce(count);
    return millis;
  }, count);
}

/** Also prints where the last round's CPU time went. */
async function profiledRounds({ pid }, target, round, count) {
  let micros;
  const rates = await rounds(target, () => timed(async () => (micros = await cpuForEach(pid, count, round))), count);
  console.log('µs of CPU for each:', JSON.stringify(micros));
  return rates;
}

function own(settings, route) {
  return withSluice({}, async (sluice) => {
    const { target, tenant, action } = await prepare(sluice, settings, route);
    const body = items(ITEMS);
    return profiledRounds(sluice, target, () => tenant.run(action, ITEMS, body), ITEMS);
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
      return await rounds(words.includes('idle') ? null : target, async () => {
        child.stdin.write(`${count}\n`);
        return Number((await answers.next()).value);
      }, count);
    } finally {
      child.kill('SIGKILL');
      await ended;
    }
  });
}

async function prepare({ admin }, settings, route = '', partitioning = ONE_PARTITION) {
  if (partitioning) await admin.call('PUT', '/admin/partitioning', partitioning);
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

/** Ten items on an idle node, new and warm. With RELEASED_JAR set, that jar is the measure. */
export async function ten() {
  const measure = (jar) => withSluice({ jar }, async (sluice) => {
    const tenItems = await prepareTenItems(sluice);
    const cold = await medianAtRest(tenItems);
    for (let round = 0; round < 3000; round++) await tenItems();
    return { cold, warm: await medianAtRest(tenItems) };
  });
  const millis = { sluice: await measure() };
  if (process.env.RELEASED_JAR) millis.released = await measure(process.env.RELEASED_JAR);
  console.table(millis);
  if (millis.released) atMost("share of the released jar's time, warm", millis.sluice.warm / millis.released.warm, 0.5);
}

async function prepareTenItems({ admin }) {
  const target = await startTarget();
  const [tenant, action] = [await admin.newTenant(), await admin.newAction(target.url)];
  return async () => {
    const millis = await timed(() => tenant.run(action, 10));
    target.assertEachOnce(10);
    return millis;
  };
}

async function medianAtRest(tenItems) {
  const millis = [];
  while (millis.length < 41) millis.push(await sleep(300).then(tenItems));
  return Number(percentile(millis, 50).toFixed(1));
}

export function idle() {
  return withSluice({}, async (sluice) => {
    await medianAtRest(await prepareTenItems(sluice));
    // The JIT compiler goes on for minutes, so every minute is shown.
    for (let minute = 1; minute <= IDLE_MINUTES; minute++) {
      const cores = await sluice.coresDuring(() => sleep(60_000));
      atMost(`% of a core in idle minute ${minute} (${(100 * cores.withServers).toFixed(1)} with the servers)`, 100 * cores.jvm, 3);
    }
  });
}
