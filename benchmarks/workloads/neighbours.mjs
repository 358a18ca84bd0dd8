// What a second tenant waits while a first takes all that it may of a 256 MB heap, with default quotas.
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, percentile, range, timed, until } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { startDistantTarget, startTarget } from '../lib/target.mjs';

const GROUP = '/subscriptions/all/groups/reader';
const EVERYTHING = [{ device: '*', point: '*' }];
const LONG_TEXT = `"${'x'.repeat(1000)}"`;
const SHORTEST_MS = 10_000;

const lines = (count, line) => Buffer.from(range(count).map(line).join('\n'));
const value = (device, point, json = 1) => `{"device":"${device}","point":"${point}","value":${json}}`;
const pushDevices = (tenant, count) =>
  tenant.call('POST', '/point-imports?createAs=push', range(count).map((index) => ({ device: `d${index}`, name: 'p' })));

/** A refusal is what the greedy tenant should get in the end. Any other failure ends the run. */
const push = (tenant, body) =>
  tenant.call('POST', '/values', body).catch((error) => {
    if (!/: 429 |ingest-backlog-full/.test(error.message)) throw error;
  });

/** Each sets its scene, and resolves to the work beside which the other tenant is timed. */
const scenes = {
  async points(greedy) {
    await pushDevices(greedy, 5);
    const bodies = range(10).map((turn) => lines(44_000, (index) => value(`d${turn % 5}`, `point-${turn}-${index}`)));
    return async () => {
      for (const body of bodies) await push(greedy, body);
    };
  },
  async uploads(greedy, { quick }) {
    const head = `POST /api/v1/task-groups?action=${quick} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${greedy.key}\r\nContent-Type: application/x-ndjson\r\nContent-Length: 9999999\r\n\r\n{}\n`;
    return async () => {
      const sockets = range(200).map(() => connect(new URL(greedy.url).port, '127.0.0.1').on('error', () => {}));
      sockets.forEach((socket) => socket.write(head));
      await sleep(SHORTEST_MS);
      sockets.forEach((socket) => socket.destroy());
    };
  },
  async pushes(greedy) {
    await pushDevices(greedy, 1);
    const body = lines(29_500, (index) => value('d0', `p${index}`, LONG_TEXT));
    return () => Promise.all([push(greedy, body), push(greedy, body)]);
  },
  async rules(greedy) {
    await pushDevices(greedy, 5000);
    for (const index of range(1000)) {
      const points = [{ device: `d${index}`, point: '*' }];
      await greedy.call('PUT', `/alarm-rules/r${index}`, { points, condition: 'above', threshold: 1000 });
      await greedy.call('PUT', `/subscriptions/s${index}`, { points, deliveryReliability: 'both' });
    }
    const body = lines(5000, (index) => value(`d${index}`, 'p'));
    return () => eachSecond(() => push(greedy, body));
  },
  async live(greedy) {
    await pushDevices(greedy, 1);
    for (const index of range(300)) await greedy.call('PUT', `/subscriptions/s${index}`, { points: EVERYTHING, deliveryReliability: 'realtime' });
    const body = lines(10_000, (index) => value('d0', `p${index}`));
    return () => eachSecond(() => push(greedy, body));
  },
  async items(greedy, { sluice }) {
    const { url } = await startTarget({ delayMs: 2000 });
    const actions = await Promise.all(range(5).map(() => sluice.admin.newAction(url)));
    const body = lines(200, () => `{"text":"${'x'.repeat(250_000)}"}`);
    return async () => {
      for (const action of actions) await greedy.submit(action, body);
      await sleep(SHORTEST_MS);
    };
  },
  async unread(greedy, { sluice }) {
    await sluice.redis('config', 'set', 'maxmemory', '256mb');
    await pushDevices(greedy, 1);
    await greedy.call('PUT', '/subscriptions/all', { points: EVERYTHING, deliveryReliability: 'durable' });
    await greedy.call('PUT', GROUP, { startFrom: 'earliest' });
    const body = lines(1000, (index) => value('d0', `p${index}`, LONG_TEXT));
    return async () => {
      for (let taken = 0; taken < 400; ) (await push(greedy, body)) ? taken++ : await sleep(200);
    };
  },
  async alarms(greedy, { sluice, quick }) {
    const { url, seen } = await startTarget({ delayMs: 200 });
    await sluice.admin.call('PUT', `/admin/tenants/${greedy.name}`, { webhookUrl: url });
    await pushDevices(greedy, 1);
    await greedy.call('PUT', '/alarm-rules/high', { points: EVERYTHING, condition: 'above', threshold: 0 });
    const body = lines(10_000, (index) => value('d0', `p${index}`));
    const isDelivered = async () => (await sluice.sql("SELECT status FROM outbox WHERE type = 'task_group.finished'")) === 'delivered';
    return async () => {
      await push(greedy, body);
      await until(() => seen.requests > 0);
      const ownEventMs = Math.round(await timed(() => greedy.run(quick, 1).then(() => until(isDelivered))));
      const before = seen.requests;
      await sleep(SHORTEST_MS);
      console.log({ ownEventMs, eventsPerSecond: (1000 * (seen.requests - before)) / SHORTEST_MS });
    };
  },
};

async function eachSecond(work) {
  for (let turn = 0; turn < SHORTEST_MS / 1000; turn++) await Promise.all([work(), sleep(1000)]);
}

export async function neighbours(names = Object.keys(scenes)) {
  const url = await startDistantTarget();
  for (const name of names) {
    await withSluice({}, async (sluice) => {
      const [greedy, other, quick] = [await sluice.admin.newTenant(), await sluice.admin.newTenant(), await sluice.admin.newAction(url)];
      const probe = await probeOf(other, quick);
      for (let turn = 0; turn < 30; turn++) await probe();

      const work = await scenes[name](greedy, { sluice, quick });
      let over = false;
      const waits = [];
      const probing = async () => {
        while (!over) waits.push(await probe());
      };
      await Promise.all([Promise.all([work(), sleep(SHORTEST_MS)]).finally(() => (over = true)), probing()]);
      for (const [what, target] of [['items', 1000], ['value', 500]]) {
        const millis = waits.map((wait) => Math.round(wait[what]));
        atMost(`${name}: slowest ms for the other's ${what} (median ${percentile(millis, 50)} of ${millis.length})`, Math.max(...millis), target);
      }
    });
  }
}

/** Times 10 items, and a value from its push to its durable reader, on each shard in turn. */
async function probeOf(tenant, action) {
  await pushDevices(tenant, 4);
  await tenant.call('PUT', '/subscriptions/all', { points: EVERYTHING, deliveryReliability: 'durable' });
  await tenant.call('PUT', GROUP, { startFrom: 'latest' });
  let turn = 0;
  return async () => {
    const { ms } = await tenant.run(action, 10);
    let deliveries;
    const valueMs = await timed(async () => {
      await tenant.call('POST', '/values', [{ device: `d${turn++ % 4}`, point: 'p', value: turn }]);
      ({ deliveries } = await tenant.call('POST', `${GROUP}/pull`, { consumer: 'one', wait: '1m' }));
    });
    await tenant.call('POST', `${GROUP}/ack`, { ids: [deliveries[0].id] });
    await sleep(100);
    return { items: ms, value: valueMs };
  };
}
