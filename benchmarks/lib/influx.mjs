// Debian's InfluxDB 1.6 on loopback, with its defaults: it syncs its log before it answers, and routes nothing.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from './client.mjs';
import { sum, until } from './figures.mjs';
import { freePort } from './sluice.mjs';

export async function withInflux(work) {
  const [address, folder] = [`127.0.0.1:${await freePort()}`, mkdtempSync(join(tmpdir(), 'sluice-bench'))];
  writeFileSync(join(folder, 'conf'), `reporting-enabled = false
bind-address = "127.0.0.1:${await freePort()}"
[meta]
dir = "${folder}/meta"
[data]
dir = "${folder}/data"
wal-dir = "${folder}/wal"
[http]
bind-address = "${address}"
log-enabled = false
`);
  const server = spawn('influxd', ['-config', join(folder, 'conf')], { stdio: 'ignore' });
  const ended = once(server, 'exit');
  const client = new Client(`http://${address}`, '');
  const ask = async (query) => JSON.parse(await client.text('POST', `/query?${new URLSearchParams({ db: 'bench', q: query })}`)).results[0];
  try {
    await until(() => ask('CREATE DATABASE bench').then(() => true, () => false));
    return await work({ client, count: async () => sum((await ask('SELECT count(*) FROM /.*/')).series.flatMap(({ values }) => values[0].slice(1))) });
  } finally {
    server.kill();
    await ended;
    rmSync(folder, { recursive: true });
  }
}
