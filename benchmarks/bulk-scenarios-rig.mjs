// What the bulk scenarios stand on: the real jar in local mode, a client for it, and a loopback target.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import http from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const JAR = fileURLToPath(new URL('../platform-app/target/sluice.jar', import.meta.url));

async function listen(handler) {
  const server = http.createServer(handler).listen({ host: '127.0.0.1', port: 0, backlog: 4096 });
  server.keepAliveTimeout = 0;
  await once(server, 'listening');
  return server;
}

/** Starts Sluice in a 256 MB heap, unless SLUICE_URL and SLUICE_ADMIN_KEY name a scratch one on this machine. */
export async function startSluice() {
  if (process.env.SLUICE_URL) {
    return { url: process.env.SLUICE_URL, key: process.env.SLUICE_ADMIN_KEY, stop: async () => {} };
  }
  const probe = await listen();
  const { port } = probe.address();
  probe.close();
  const [url, key, data] = [`http://127.0.0.1:${port}`, randomUUID(), mkdtempSync(join(tmpdir(), 'sluice-bench'))];
  const java = spawn('java', ['-Xmx256m', '-XX:+ExitOnOutOfMemoryError', '-jar', JAR, 'local'], {
    env: { ...process.env, SERVER_PORT: port, SLUICE_ADMIN_KEY: key, SLUICE_DATA_DIR: data },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(java, 'exit');
  while (!(await fetch(`${url}/actuator/health/readiness`).then((reply) => reply.ok, () => false))) {
    if (java.exitCode !== null) throw new Error(`${JAR} did not start`);
    await sleep(200);
  }
  const stop = async () => {
    java.kill();
    await exited;
    rmSync(data, { recursive: true });
  };
  return { url, key, stop };
}

export function client(sluice, tenant) {
  const call = async (method, path, body) => {
    const raw = typeof body === 'string';
    const reply = await fetch(`${sluice.url}/api/v1${path}`, {
      method,
      headers: {
        authorization: `Bearer ${sluice.key}`,
        'content-type': raw ? 'application/x-ndjson' : 'application/json',
        ...(tenant && { 'sluice-tenant': tenant }),
      },
      body: raw ? body : JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${await reply.text()}`);
    return reply.json();
  };
  return {
    name: tenant,
    call,
    submit: (action, items) => call('POST', `/task-groups?action=${action}`, items),
    cancel: (group) => call('POST', `/task-groups/${group.id}/cancel`),
    async finish(group) {
      while (!group.finishedAt) group = await call('GET', `/task-groups/${group.id}?wait=1m`);
      return group;
    },
  };
}

/** Answers after delayMs, and with 503 while more than capacity calls are open. */
export async function startTarget({ delayMs = 0, capacity = Infinity }) {
  const seen = { requests: 0, refused: 0, open: 0, peakOpen: 0, times: [] };
  const server = await listen((request, response) => {
    request.resume().on('end', () => {
      seen.requests++;
      seen.times.push(performance.now());
      if (seen.open >= capacity) {
        seen.refused++;
        return response.writeHead(503, { 'content-length': 0 }).end();
      }
      seen.peakOpen = Math.max(seen.peakOpen, ++seen.open);
      const answer = () => {
        seen.open--;
        response.writeHead(200, { 'content-length': 0 }).end();
      };
      if (delayMs) setTimeout(answer, delayMs).unref();
      else answer();
    });
  });
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/`, seen, close };
}
