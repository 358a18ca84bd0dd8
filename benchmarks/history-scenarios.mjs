// Measures what settled history costs on disk and how quickly a day of it charts, through the real jar.
// Usage: node benchmarks/history-scenarios.mjs [JAR]. It needs Node 18 and psql, and takes a few minutes.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const JAR = process.argv[2] ?? fileURLToPath(new URL('../platform-app/target/sluice.jar', import.meta.url));
const POINTS = 8;
const DAY = 86_400;
/** The seconds that a live point gathers between two compactions, and so the size of its blocks. */
const SLICE = 300;

let seed = 1;
const next = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const SHAPES = {
  'temperature, one decimal': (second) => Math.round(215 + 30 * Math.sin(second / 9000) + 2 * next()) / 10,
  'energy counter, 64 bits': (second) => 5_000_000_000 + 40 * second + Math.floor(30 * next()),
  'noisy float32': () => Number(Math.fround(220 + 20 * next()).toPrecision(8)),
  'random float64': () => next() + next() / 2147483647,
};

const folder = mkdtempSync(join(tmpdir(), 'sluice-history-'));
const key = randomUUID();
const port = await freePort();
const node = spawn('java', ['-Xmx512m', '-jar', JAR, 'local', '--sluice.values.settle-after=1s'], {
  env: { ...process.env, SERVER_PORT: port, SLUICE_ADMIN_KEY: key, SLUICE_DATA_DIR: folder },
  stdio: ['ignore', 'ignore', 'inherit'],
});
const ended = once(node, 'exit');
try {
  await until(() => fetch(`http://127.0.0.1:${port}/actuator/health/readiness`).then((reply) => reply.ok, () => false));
  await call('POST', '/admin/tenants', { name: 'bench' });
  const scenarios = Object.entries(SHAPES).map(([name, shape], index) => ({
    name,
    shape,
    device: `device-${index}`,
    // A day each, so that each has a partition to itself.
    start: (Math.floor(Date.now() / 1000 / DAY) - 2 - index) * DAY,
  }));
  await fill(scenarios);
  const rows = {};
  for (const scenario of scenarios) rows[scenario.name] = await measure(scenario);
  console.log(`${POINTS} points at 1 Hz for a day each, with up to 20 ms of jitter, on ${cpus().length} cores`);
  console.table(rows);
} finally {
  node.kill();
  await ended;
  rmSync(folder, { recursive: true });
}

/**
 * A day pushed at once would settle into a few large blocks, which would flatter both figures. Each round pushes one
 * slice into every gap between the blocks so far, which leaves the 288 blocks a point that live values would.
 */
async function fill(scenarios) {
  for (const { device } of scenarios) await call('PUT', `/devices/${device}`, { protocol: 'push' });
  for (let stride = 256; stride >= 1; stride /= 2) {
    for (let slice = stride - 1; slice < DAY / SLICE; slice += 2 * stride) {
      await call('POST', '/values', scenarios.flatMap((scenario) => valuesOf(scenario, slice)));
    }
    await until(async () => (await call('GET', '/admin/pipeline')).items.every((stage) => stage.backlog + stage.pending === 0));
    await until(() => sql('SELECT count(*) FROM history_staged') === 0);
  }
}

function valuesOf({ device, shape, start }, slice) {
  return Array.from({ length: SLICE }, (_, offset) => slice * SLICE + offset).flatMap((second) => {
    const at = new Date((start + second) * 1000 + Math.floor(20 * next())).toISOString();
    return Array.from({ length: POINTS }, (_, point) => ({ device, point: `p${point}`, value: shape(second), at }));
  });
}

async function measure({ device, start }) {
  const time = (second) => new Date(second * 1000).toISOString();
  const table = `history_blocks_${time(start).slice(0, 10).replaceAll('-', '')}`;
  const millis = [];
  for (let round = 0; round < 3 * POINTS; round++) {
    const began = performance.now();
    const { items } = await call(
      'GET',
      `/values/history?device=${device}&point=p${round % POINTS}&from=${time(start)}&to=${time(start + DAY)}&bucket=2m&limit=1000`,
    );
    millis.push(performance.now() - began);
    const count = items.reduce((sum, bucket) => sum + bucket.count, 0);
    if (count !== DAY) throw new Error(`${device} holds ${count} values of a point, not ${DAY}`);
  }
  const first = millis[0];
  millis.sort((a, b) => a - b);
  return {
    'blocks a point': sql(`SELECT count(*) FROM ${table}`) / POINTS,
    'bytes a value': Number((sql(`SELECT pg_total_relation_size('${table}')`) / POINTS / DAY).toFixed(2)),
    'first chart, ms': Math.round(first),
    'median chart, ms': Math.round(millis[millis.length / 2]),
    'slowest chart, ms': Math.round(millis.at(-1)),
  };
}

async function call(method, path, body) {
  const tenant = path.startsWith('/admin') ? {} : { 'Sluice-Tenant': 'bench' };
  const reply = await fetch(`http://127.0.0.1:${port}/api/v1${path}`, {
    method,
    headers: { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json', ...tenant },
    body: body && JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(`${method} ${path}: ${await reply.text()}`);
  return reply.json();
}

function sql(query) {
  const read = (name) => readFileSync(join(folder, name), 'utf8').trim();
  const server = ['-h', '127.0.0.1', '-p', read('postgres.port'), '-U', 'sluice', 'postgres'];
  const env = { ...process.env, PGPASSWORD: read('postgres.password') };
  return Number(execFileSync('psql', [...server, '-XAtc', query], { env }));
}

async function until(condition) {
  for (const deadline = Date.now() + 180_000; !(await condition()); await sleep(250)) {
    if (Date.now() > deadline || node.exitCode !== null) throw new Error(`Gave up waiting for ${condition}`);
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  server.close();
  return port;
}
