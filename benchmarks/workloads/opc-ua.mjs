// A PLC whose 20,000 variables all change each second, signed and encrypted, to a durable reader.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { UNLIMITED } from '../lib/client.mjs';
import { atLeast, percentile, range } from '../lib/figures.mjs';
import { freePort, withSluice } from '../lib/sluice.mjs';

const VARIABLES = 20_000;
const ROUNDS = 60;
const GROUP = '/subscriptions/all/groups/reader';
const TARGET = fileURLToPath(new URL('../target', import.meta.url));

export function opcUa() {
  return withSluice({ heap: '512m' }, async (sluice) => {
    const port = await freePort();
    const plc = spawn('java', ['-Xmx1g', '-cp', `${TARGET}/classes:${TARGET}/lib/*`, 'dev.sluice.peers.CountingPlc', port, VARIABLES, ROUNDS], { stdio: ['pipe', 'pipe', 'inherit'] });
    try {
      const [serverCertificate] = await once(createInterface({ input: plc.stdout }), 'line');
      const tenant = await sluice.admin.newTenant(UNLIMITED);
      await tenant.call('PUT', '/subscriptions/all', { points: [{ device: '*', point: '*' }], deliveryReliability: 'durable', retention: '10s' });
      await tenant.call('PUT', GROUP, { startFrom: 'earliest' });
      const device = { protocol: 'opc-ua', endpoint: `opc.tcp://127.0.0.1:${port}`, serverCertificate, pollInterval: '250ms', heartbeat: '1h', timeout: '20s' };
      await sluice.admin.actingFor(tenant.name).call('PUT', '/devices/plc', device);
      await tenant.call('PUT', '/devices/plc/points', range(VARIABLES).map((n) => ({ name: `${n}`, nodeId: `nsu=urn:plant;s=v${n}` })));

      const last = new Array(VARIABLES).fill(-1);
      const lags = [];
      let [count, skipped] = [0, 0];
      async function readRound(round) {
        for (const giveUp = Date.now() + 3000 * ROUNDS; last.some((value) => value < round); ) {
          assert(Date.now() < giveUp, 'the values came in time');
          const { deliveries } = await tenant.call('POST', `${GROUP}/pull`, { consumer: 'one', max: 1000, wait: '1s' });
          for (const { point, value, at, quality } of deliveries.flatMap(({ values }) => values)) {
            assert.equal(quality, 'good');
            skipped += value - last[point] - 1;
            last[point] = value;
            if (value > 0 && count++ % 100 === 0) lags.push(Date.now() - Date.parse(at));
          }
          if (deliveries.length) await tenant.call('POST', `${GROUP}/ack`, { ids: deliveries.map(({ id }) => id) });
        }
      }
      await readRound(0);
      plc.stdin.write('go\n');
      const began = Date.now();
      const cores = await sluice.coresDuring(() => readRound(ROUNDS));
      console.log({ cores, p99: percentile(lags, 99) });
      assert.equal(skipped, 0, 'changes that were lost');
      atLeast('values a second', count / Math.max(ROUNDS, (Date.now() - began) / 1000), VARIABLES);
    } finally {
      plc.kill();
    }
  });
}
