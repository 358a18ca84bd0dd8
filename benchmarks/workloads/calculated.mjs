// What calculated points add to the cost and the delay of polled values.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { UNLIMITED } from '../lib/client.mjs';
import { cpuForEach } from '../lib/cpu.mjs';
import { atMost, percentile, range } from '../lib/figures.mjs';
import { POINTS, startMeters } from '../lib/meters.mjs';
import { pointName } from '../lib/site.mjs';
import { withSluice } from '../lib/sluice.mjs';

const METERS = 50;
const OF_A_METER = 200;
const SECONDS = 30;
const GROUP = '/subscriptions/all/groups/reader';

export function calculated() {
  return withSluice({ heap: '512m' }, async (sluice) => {
    const tenant = await sluice.admin.newTenant(UNLIMITED);
    const points = ['plain-*', 'watched-*', 'result-0'].map((point) => ({ device: '*', point }));
    await tenant.call('PUT', '/subscriptions/all', { points, deliveryReliability: 'durable', retention: '10s' });
    await tenant.call('PUT', GROUP, { startFrom: 'earliest' });
    const stopMeters = await startMeters({ tenant, asAdmin: (...call) => sluice.admin.actingFor(tenant.name).call(...call) }, METERS);
    let lags = { inputs: [], results: [] };
    let open = true;
    const reading = (async () => {
      while (open) {
        const { deliveries } = await tenant.call('POST', `${GROUP}/pull`, { consumer: 'one', max: 1000, wait: '1s' });
        for (const { point, at, quality } of deliveries.flatMap(({ values }) => values)) {
          if (quality === 'good' && point.endsWith('-0')) lags[point === 'result-0' ? 'results' : 'inputs'].push(Date.now() - Date.parse(at));
        }
        if (deliveries.length) await tenant.call('POST', `${GROUP}/ack`, { ids: deliveries.map(({ id }) => id) });
      }
    })();
    async function measure() {
      await sleep(2 * SECONDS * 1000);
      lags = { inputs: [], results: [] };
      const cpu = await cpuForEach(sluice.pid, SECONDS * METERS * POINTS, () => sleep(SECONDS * 1000));
      return { ...cpu, all: cpu.all - cpu['load and target'] - cpu.JIT };
    }

    const without = await measure();
    for (const { name } of (await tenant.call('GET', '/devices?limit=1000')).items) {
      const input = (n) => `point("${name}", "${pointName(n % POINTS)}")`;
      await tenant.call('PUT', `/devices/of-${name}`, { protocol: 'calculated' });
      await tenant.call('PUT', `/devices/of-${name}/points`, range(OF_A_METER).map((n) => ({ name: `result-${n}`, expression: `${input(n)} * 1.5 + ${input(n + 1)}` })));
    }
    const withThem = await measure();
    open = false;
    await reading;
    await stopMeters();

    console.table({ without, withThem });
    assert(Math.abs(lags.results.length - lags.inputs.length) <= METERS, 'one result for each poll');
    atMost('CPU with 10,000 calculated points, in times', withThem.all / without.all, 1.5);
    atMost("ms by which the results' p99 follows their inputs'", percentile(lags.results, 99) - percentile(lags.inputs, 99), 250);
  });
}
