// The rate at which one-value QoS 1 messages go from a publisher, through mosquitto, to every stage.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { atLeast, perSecond, range, timed, until } from '../lib/figures.mjs';
import { pointName, withSite } from '../lib/site.mjs';
import { freePort, withSluice } from '../lib/sluice.mjs';

const DEVICES = 100;
const POINTS = 100;
const BURST = 1000;
const MOST_AHEAD = 30_000;
const PUBACK_BYTES = 4;

export function mqtt() {
  return withBroker((port) =>
    withSluice({ heap: '1g' }, (sluice) =>
      withSite(sluice, async (site) => {
        await site.tenant.call('PUT', '/device-templates/sensor', { protocol: 'mqtt' });
        await site.tenant.call('PUT', '/device-templates/sensor/points', range(POINTS).map((index) => ({ name: pointName(index), topic: `${index}` })));
        const devices = range(DEVICES).map((index) => ({ name: `device-${index}`, host: '127.0.0.1', port, topicPrefix: `site/${index}/` }));
        await site.asAdmin('POST', '/device-imports?template=sensor', devices);
        await until(async () => (await site.tenant.call('GET', `/devices?status=online&limit=${DEVICES}`)).items.length === DEVICES);
        const socket = connect(port, '127.0.0.1');
        socket.write(packet(0x10, [field('MQTT'), Buffer.from([4, 2, 0, 0]), field('publisher')]));
        await once(socket, 'data');
        const cold = await flood(site, socket, 45_000);
        const warm = await flood(site, socket, 30_000);
        socket.destroy();
        await site.assertNothingLost(cold.values + warm.values, DEVICES * POINTS);
        console.table({ cold, warm });
        atLeast('MQTT values a second', warm.perSecond, 15_000);
      })));
}

const short = (number) => Buffer.from([number >> 8, number & 255]);
const field = (text) => Buffer.concat([short(text.length), Buffer.from(text)]);

/** For packets of under 128 bytes. They are made beforehand, since the publisher shares the cores. */
function packet(kind, parts) {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from([kind, body.length]), body]);
}

const message = (index) =>
  packet(0x32, [field(`site/${index % DEVICES}/${Math.floor(index / DEVICES)}`), short(index + 1), Buffer.from((220 + 20 * Math.random()).toFixed(1))]);
const BURSTS = range((DEVICES * POINTS) / BURST).map((burst) => Buffer.concat(range(BURST).map((index) => message(burst * BURST + index))));

/** Publishes while the durable reader is near enough. The time runs until every stage has every value. */
async function flood(site, socket, millis) {
  const [end, before] = [Date.now() + millis, site.pulled];
  let [values, acknowledged] = [0, 0];
  const count = (chunk) => (acknowledged += chunk.length / PUBACK_BYTES);
  socket.on('data', count);
  const took = await timed(async () => {
    while (Date.now() < end) {
      if (values - (site.pulled - before) > MOST_AHEAD || values - acknowledged > BURST) await sleep(5);
      else socket.write(BURSTS[((values += BURST) / BURST) % BURSTS.length]);
    }
    await until(() => site.pulled - before >= values);
    await site.drained();
  });
  socket.off('data', count);
  return { perSecond: perSecond(values, took), values };
}

async function withBroker(work) {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), 'sluice-broker'))];
  const settings = [`listener ${port} 127.0.0.1`, 'allow_anonymous true', `max_queued_messages ${2 * MOST_AHEAD}`, 'set_tcp_nodelay true'];
  writeFileSync(join(folder, 'conf'), `${settings.join('\n')}\n`);
  const broker = spawn('mosquitto', ['-c', join(folder, 'conf')], { stdio: 'ignore' });
  try {
    return await work(port);
  } finally {
    broker.kill();
    rmSync(folder, { recursive: true });
  }
}
