// A tenant with one `both` subscription that is read on each channel, and an alarm rule on a tenth of its points.
import assert from 'node:assert/strict';
import { UNLIMITED } from './client.mjs';
import { until } from './figures.mjs';

const GROUP = '/subscriptions/all/groups/reader';

export const pointName = (index) => `${index % 10 === 0 ? 'watched' : 'plain'}-${index}`;

const FIRST_POINT = pointName(0);

export async function withSite(sluice, work) {
  const tenant = await sluice.admin.newTenant(UNLIMITED);
  const points = [{ device: '*', point: '*' }];
  await tenant.call('PUT', '/subscriptions/all', { points, deliveryReliability: 'both', retention: '10s', maxBacklog: 5_000_000 });
  await tenant.call('PUT', GROUP, { startFrom: 'earliest', ackTimeout: '5m' });
  await tenant.call('PUT', '/alarm-rules/high', { points: [{ device: '*', point: 'watched-*' }], condition: 'above', threshold: 1000 });
  const site = new Site(sluice, tenant);
  const live = await tenant.open('GET', '/api/v1/subscriptions/all/live');
  try {
    const watching = site.watch(live);
    const pulling = site.pull();
    const result = await Promise.race([work(site), pulling, watching]);
    site.open = false;
    await pulling;
    return result;
  } finally {
    live.destroy();
  }
}

class Site {
  open = true;
  pulled = 0;
  bad = 0;
  /** Polls of one device that share a millisecond, of which history would keep one. */
  twins = 0;
  #lastAt = new Map();
  /** Set to arrays, they collect each value's milliseconds from its reading to its reader. */
  liveLags;
  durableLags;

  constructor(sluice, tenant) {
    Object.assign(this, { sluice, tenant });
  }

  asAdmin(method, path, body) {
    return this.sluice.admin.actingFor(this.tenant.name).call(method, path, body);
  }

  /** Reads every event, but decodes only those that it times, since it shares the cores. */
  async watch(stream) {
    let unfinished = '';
    for await (const chunk of stream) {
      const lines = this.liveLags ? (unfinished + chunk.latin1Slice()).split('\n') : [''];
      unfinished = lines.pop();
      for (const line of lines) {
        if (line.startsWith('data:')) recordLags(this.liveLags, Date.now(), JSON.parse(line.slice(5)));
      }
    }
    throw new Error('The live stream ended');
  }

  /** The next pull doesn't wait for the acknowledgement of the last. */
  async pull() {
    let acknowledged;
    while (this.open) {
      const { deliveries, gap } = await this.tenant.call('POST', `${GROUP}/pull`, { consumer: 'one', max: 1000, wait: '1s' });
      const now = Date.now();
      assert(!gap, 'The durable channel dropped values');
      for (const { values } of deliveries) {
        this.pulled += values.length;
        for (const { device, point, at, quality } of values) {
          if (quality !== 'good') this.bad++;
          if (point !== FIRST_POINT) continue;
          if (this.#lastAt.get(device) === at) this.twins++;
          this.#lastAt.set(device, at);
        }
        if (this.durableLags) recordLags(this.durableLags, now, values);
      }
      await acknowledged;
      if (deliveries.length) acknowledged = this.tenant.call('POST', `${GROUP}/ack`, { ids: deliveries.map(({ id }) => id) });
    }
  }

  /** The values that the slowest stage, or the reader, has yet to take. */
  async backlog() {
    const { items } = await this.sluice.admin.call('GET', '/admin/pipeline');
    return Math.max((await this.tenant.call('GET', GROUP)).backlog, ...items.map((stage) => stage.backlog));
  }

  drained() {
    const isIdle = ({ backlog, pending }) => backlog + pending === 0;
    return until(async () =>
      (await this.sluice.admin.call('GET', '/admin/pipeline')).items.every(isIdle) && isIdle(await this.tenant.call('GET', GROUP)));
  }

  async assertNothingLost(accepted, points) {
    const count = async (query) => Number(await this.sluice.sql(query));
    const stored = 'SELECT sum(count) FROM (SELECT count FROM history_staged UNION ALL SELECT count FROM history_blocks) AS parts';
    assert.equal(this.pulled, accepted, 'values that the durable reader got');
    assert.equal(this.twins, 0, 'readings with the time of the one before');
    assert.equal(await count(stored), accepted, 'values in history');
    assert.equal(await count('SELECT count(*) FROM point_values'), points, 'points in the mirror');
  }
}

function recordLags(lags, now, values) {
  for (const { at } of values) lags.push(now - Date.parse(at));
}
