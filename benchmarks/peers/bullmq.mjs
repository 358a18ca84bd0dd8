// BullMQ with one worker process. It keeps no finished job, which is its fastest setting.
import { Queue, Worker } from 'bullmq';
import http from 'node:http';
import { createInterface } from 'node:readline';
import { inParallel, range, timed } from '../lib/figures.mjs';

const BULK = 1000;
const SENDERS = 16;
const [adding, url, workers] = process.argv.slice(2);
const connection = { host: '127.0.0.1', port: Number(process.env.REDIS_PORT), password: process.env.REDISCLI_AUTH };

const post = (job) =>
  new Promise((resolve, reject) => {
    http.request(url, { method: 'POST', headers: { 'content-type': 'application/json' } }, (reply) => reply.resume().on('end', resolve))
      .on('error', reject)
      .end(JSON.stringify(job.data));
  });

const queue = new Queue('items', { connection, defaultJobOptions: { removeOnComplete: true } });
const worker = new Worker('items', post, { connection, concurrency: Number(workers) });
await worker.waitUntilReady();

const data = (index) => ({ to: `user-${index}`, text: `Hello ${index}` });
const add = {
  async bulk(count) {
    for (let first = 0; first < count; first += BULK) await queue.addBulk(range(BULK).map((n) => ({ name: 'send', data: data(first + n) })));
  },
  singly: (count) => inParallel(SENDERS, count, (index) => queue.add('send', data(index))),
}[adding];

async function round(count) {
  let left = count;
  const done = new Promise((resolve) => worker.removeAllListeners('completed').on('completed', () => --left || resolve()));
  await add(count);
  await done;
}

for await (const line of createInterface({ input: process.stdin })) console.log(await timed(() => round(Number(line))));
process.exit();
