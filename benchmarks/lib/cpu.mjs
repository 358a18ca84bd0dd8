// CPU time from Linux's counters, which vary less than rates do.
import { readFileSync, readdirSync } from 'node:fs';
import { sum } from './figures.mjs';

const TICKS_PER_SECOND = 100;

/** Linux keeps 15 characters of a thread's name. */
const KINDS = [
  ['requests', /^http-nio/],
  ['partitions', /^partition-/],
  ['calls', /^http-calls/],
  ['pipeline', /^(router|recorder|writer|journal)-/],
  ['calculator', /^calculator/],
  ['compactor', /^history-/],
  ['Redis client', /^lettuce/],
  ['JIT', /^C[12] Compiler/],
  ['collector', /^(GC Thread|G1|VM Thread)/],
  ['other Java', /./],
];

export function cpuSeconds(root, withDescendants) {
  const processes = allProcesses();
  const own = processes.find((process) => process.pid === root);
  return (withDescendants ? ticksOfTree(processes, own) : own.own) / TICKS_PER_SECOND;
}

/** Microseconds for each of so many units of work: of the JVM by kind of thread, of its servers, and of this process. */
export async function cpuForEach(jvm, units, work) {
  const before = sample(jvm);
  await work();
  const ticks = {};
  for (const [id, { kind, own }] of sample(jvm)) ticks[kind] = (ticks[kind] ?? 0) + own - (before.get(id)?.own ?? 0);
  const micros = (count) => Number(((1e6 * count) / TICKS_PER_SECOND / units).toPrecision(3));
  return Object.fromEntries([...Object.entries(ticks), ['all', sum(Object.values(ticks))]].map(([kind, count]) => [kind, micros(count)]));
}

function sample(jvm) {
  const processes = allProcesses();
  const server = (kind, name) => {
    const main = processes.find((process) => process.name === name && descends(processes, process, jvm));
    return [kind, { kind, own: ticksOfTree(processes, main) }];
  };
  const threads = readdirSync(`/proc/${jvm}/task`).flatMap((id) => statusOf(`${jvm}/task/${id}`));
  return new Map([
    ...threads.map(({ pid, name, own }) => [pid, { kind: KINDS.find(([, pattern]) => pattern.test(name))[0], own }]),
    server('PostgreSQL', 'postgres'),
    server('Redis', 'redis-server'),
    ['load', { kind: 'load and target', own: statusOf(process.pid)[0].own }],
  ]);
}

function descends(processes, process, root) {
  const parent = processes.find((other) => other.pid === process.parent);
  return parent !== undefined && parent.name !== process.name && (parent.pid === root || descends(processes, parent, root));
}

function ticksOfTree(processes, { pid, own, reaped }) {
  return own + reaped + sum(processes.filter((child) => child.parent === pid).map((child) => ticksOfTree(processes, child)));
}

const allProcesses = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name)).flatMap(statusOf);

function statusOf(path) {
  try {
    const [, pid, name, rest] = readFileSync(`/proc/${path}/stat`, 'utf8').match(/^(\d+) \((.*)\) (.*)/);
    const fields = rest.split(' ').map(Number);
    return [{ pid: Number(pid), name, parent: fields[1], own: fields[11] + fields[12], reaped: fields[13] + fields[14] }];
  } catch {
    return []; // It has just ended.
  }
}
