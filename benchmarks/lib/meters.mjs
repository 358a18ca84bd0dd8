// Simulated Modbus TCP meters, each on a port of its own, whose readings all change on every poll.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { range } from './figures.mjs';
import { pointName } from './site.mjs';

export const POINTS = 96;
const REQUEST_BYTES = 12;
/** How many values all meters have given. */
export let answered = 0;

/** Registers `count` meters of 96 float32 points, polled each second. Resolves to a function that disables them. */
export async function startMeters(site, count, settings = {}) {
  const points = range(POINTS).map((index) => ({ name: pointName(index), table: 'holding', address: 2 * index, type: 'float32' }));
  const define = (index, port, enabled) =>
    site.asAdmin('PUT', `/devices/meter-${index}`, { protocol: 'modbus-tcp', host: '127.0.0.1', port, pollInterval: '1s', enabled, ...settings });
  const ports = await Promise.all(range(count).map(listen));
  for (const [index, port] of ports.entries()) {
    await define(index, port, true);
    await site.asAdmin('PUT', `/devices/meter-${index}/points?addressing=wire&byteOrder=ABCD`, points);
  }
  return async () => {
    for (const [index, port] of ports.entries()) await define(index, port, false);
  };
}

async function listen() {
  const server = createServer({ noDelay: true }, (socket) => {
    let unread = Buffer.alloc(0);
    socket.on('error', () => socket.destroy()).on('data', (chunk) => {
      unread = Buffer.concat([unread, chunk]);
      for (; unread.length >= REQUEST_BYTES; unread = unread.subarray(REQUEST_BYTES)) socket.write(answer(unread));
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

function answer(request) {
  const bytes = 2 * request.readUInt16BE(10);
  const reply = Buffer.allocUnsafe(9 + bytes);
  request.copy(reply, 0, 0, 8);
  reply.writeUInt16BE(3 + bytes, 4);
  reply[8] = bytes;
  for (let at = 9; at < reply.length; at += 4) reply.writeFloatBE(Math.floor(2200 + 200 * Math.random()) / 10, at);
  answered += bytes / 4;
  return reply;
}
