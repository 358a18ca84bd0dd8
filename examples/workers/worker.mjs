// A pull worker with no dependency. Set SLUICE_URL, SLUICE_ACTION and SLUICE_WORKER_KEY. SIGTERM lets its jobs finish.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

const AT_ONCE = 16;
const { SLUICE_URL, SLUICE_ACTION, SLUICE_WORKER_KEY } = process.env;
let stopping = false;

/** Your work. An item can come twice, so use its id to recognise a repeat. */
async function handle({ id, item }) {
  if (!item.to) throw new Error('nobody to send to');
  console.log(`${id}: hello, ${item.to}`);
}

/** Tries again while Sluice is away or busy. */
async function call(route, body) {
  for (;;) {
    const reply = await fetch(`${SLUICE_URL}/api/v1/actions/${encodeURIComponent(SLUICE_ACTION)}/${route}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${SLUICE_WORKER_KEY}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    }).catch(() => null);
    if (reply?.ok) return reply.json();
    if (reply && reply.status < 500 && reply.status !== 429) throw new Error(await reply.text());
    if (stopping) return { jobs: [], refused: [] };
    await sleep(1000);
  }
}

async function run({ token, items }) {
  const failures = [];
  for (const one of items) await handle(one).catch((error) => failures.push({ id: one.id, error: error.message }));
  const { refused } = await call('results', { results: [{ token, status: 'succeeded', failures }] });
  if (refused.length) console.error('A job took longer than its timeout, and will run again.');
}

for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => (stopping = true));

// A pull is never cut short, since its jobs would then wait for their timeout.
const running = new Set();
while (!stopping) {
  const { jobs } = await call('pull', { worker: `${hostname()}-${process.pid}`, max: AT_ONCE - running.size, wait: '2s' });
  for (const job of jobs) {
    const done = run(job).finally(() => running.delete(done));
    running.add(done);
  }
  if (running.size === AT_ONCE) await Promise.race(running);
}
await Promise.all(running);
