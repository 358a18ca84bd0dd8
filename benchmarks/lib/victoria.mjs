// Debian's VictoriaMetrics on loopback. It neither syncs a push to disk nor routes it anywhere.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sum, until } from './figures.mjs';
import { freePort } from './sluice.mjs';

export async function withVictoria(work) {
  const [address, folder] = [`127.0.0.1:${await freePort()}`, mkdtempSync(join(tmpdir(), 'sluice-bench'))];
  const flags = [`-httpListenAddr=${address}`, `-storageDataPath=${folder}`, '-retentionPeriod=2y', '-search.maxSamplesPerSeries=100000000', '-loggerLevel=ERROR'];
  const server = spawn('victoria-metrics', flags, { stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(server, 'exit');
  async function call(path, body) {
    const reply = await fetch(`http://${address}${path}`, { method: body ? 'POST' : 'GET', body });
    const text = await reply.text();
    assert.ok(reply.ok, text);
    return text;
  }
  const metric = async (pattern) => sum((await call('/metrics')).split('\n').filter((line) => pattern.test(line)).map((line) => Number(line.split(' ').at(-1))));
  try {
    await until(() => call('/health').then(() => true, () => false));
    return await work({
      push: (lines) => call('/api/v1/import/prometheus', lines),
      /** Resolves to its bytes on disk, once all the values are there and merged. */
      async settle(values) {
        await until(async () => (await call('/internal/force_flush'), (await metric(/^vm_rows\{type="storage/)) === values));
        await call('/internal/force_merge');
        await until(async () => (await metric(/^vm_active_(force_)?merges/)) === 0);
        return metric(/^vm_data_size_bytes/);
      },
      range: async (query, start, end, step) => JSON.parse(await call(`/api/v1/query_range?${new URLSearchParams({ query, start, end, step, nocache: 1 })}`)).data.result,
    });
  } finally {
    server.kill();
    await ended;
    rmSync(folder, { recursive: true });
  }
}
