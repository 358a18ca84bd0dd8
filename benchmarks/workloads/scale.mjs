// A million points in a 1 GB heap, and what one more point, rule or subscription costs beside them.
import assert from 'node:assert/strict';
import { UNLIMITED } from '../lib/client.mjs';
import { atMost, perSecond, percentile, range, timed, until } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';

const DEVICES = 10_000;
const POINTS = 100;
const DEVICES_FOR_A_RULE = 10;
const DEVICES_IN_A_PUSH = 100;
const TRIES = 101;

const everyPoint = (device) => [{ device, point: '*' }];
const rule = (device) => ({ points: everyPoint(device), condition: 'above', threshold: 1000 });
const subscription = (device) => ({ points: everyPoint(device), deliveryReliability: 'both' });

export function scale() {
  return withSluice({ heap: '1g' }, async (sluice) => {
    const tenant = await sluice.admin.newTenant(UNLIMITED);
    await grow(sluice, tenant, 0, DEVICES / 10);
    await additions(tenant, 'warm');
    const tenth = await additions(tenant, 'tenth');
    await grow(sluice, tenant, DEVICES / 10, DEVICES);
    const whole = await additions(tenant, 'whole');

    const millis = await timed(() => pushAll(sluice, tenant, 0, DEVICES, 2000));
    assert.equal(Number(await sluice.sql('SELECT count(*) FROM alarms')), (DEVICES / DEVICES_FOR_A_RULE) * POINTS, 'alarms');
    assert.equal(Number(await sluice.sql("SELECT count(*) FROM point_values WHERE value::text = '2000'")), DEVICES * POINTS, 'latest values');
    await sluice.collectGarbage();
    const heapMb = Math.round((await sluice.metric(/^jvm_memory_used_bytes.*area="heap"/)) / 2 ** 20);

    console.table({ tenth, whole });
    console.log({ heapMb, valuesPerSecond: perSecond(DEVICES * POINTS, millis) });
    for (const what of Object.keys(whole)) atMost(`times as long to add a ${what}`, whole[what] / tenth[what], 2);
  });
}

async function grow(sluice, tenant, from, to) {
  const devices = range(to - from).map((index) => ({ device: `device-${from + index}`, name: 'point-0' }));
  await tenant.call('POST', '/point-imports?createAs=push', devices);
  for (let device = from; device < to; device += DEVICES_FOR_A_RULE) {
    await tenant.call('PUT', `/alarm-rules/rule-${device}`, rule(`device-${device}`));
    await tenant.call('PUT', `/subscriptions/subscription-${device}`, subscription(`device-${device}`));
  }
  await pushAll(sluice, tenant, from, to, 1);
}

async function pushAll(sluice, tenant, from, to, value) {
  for (let first = from; first < to; first += DEVICES_IN_A_PUSH) {
    const line = (index) => `{"device":"device-${first + Math.floor(index / POINTS)}","point":"point-${index % POINTS}","value":${value}}`;
    await tenant.call('POST', '/values', Buffer.from(range(DEVICES_IN_A_PUSH * POINTS).map(line).join('\n')));
  }
  await until(async () => (await sluice.admin.call('GET', '/admin/pipeline')).items.every(({ backlog, pending }) => backlog + pending === 0));
}

/** The median milliseconds of each. The last rule and subscription are made anew, since a tenant has at most 1,000. */
async function additions(tenant, round) {
  const median = async (add, before) => {
    const millis = [];
    for (const turn of range(TRIES)) {
      await before?.();
      millis.push(await timed(() => add(turn)));
    }
    return +percentile(millis, 50).toFixed(1);
  };
  const anew = (path, body) => median(() => tenant.call('PUT', path, body), () => tenant.text('DELETE', `/api/v1${path}`));
  return {
    point: await median((turn) => tenant.call('POST', '/values', [{ device: 'device-1', point: `${round}-${turn}`, value: 1 }])),
    rule: await anew('/alarm-rules/rule-0', rule('device-0')),
    subscription: await anew('/subscriptions/subscription-0', subscription('device-0')),
  };
}
