// What the Node.js peers share: their arguments, the fastest HTTP client, and the rounds that they are asked to run.
import { createInterface } from 'node:readline';
import { Pool } from 'undici';
import { inParallel, range, timed } from '../lib/figures.mjs';

const BULK = 1000;
const SENDERS = 16;
const [adding, url, concurrency] = process.argv.slice(2);

export const workers = Number(concurrency);
export const data = (index) => ({ to: `user-${index}`, text: `Hello ${index}` });

const pool = new Pool(url, { connections: workers });

export async function post(body, headers) {
  if (adding === 'idle') return;
  const reply = await pool.request({ path: '/', method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(body) });
  await reply.body.dump();
}

/** Adds so many jobs in thousands, or singly from 16 senders. Those of `idle` do nothing. */
export async function add(count, addMany, addOne) {
  if (adding === 'singly') return inParallel(SENDERS, count, (index) => addOne(data(index)));
  for (let first = 0; first < count; first += BULK) await addMany(range(BULK).map((n) => data(first + n)));
}

/** Resolves when the emitter has sent the event so many times. */
export const counted = (emitter, event, count) =>
  new Promise((resolve) => emitter.removeAllListeners(event).on(event, () => --count || resolve()));

export async function serve(round) {
  for await (const line of createInterface({ input: process.stdin })) console.log(await timed(() => round(Number(line))));
  process.exit();
}
