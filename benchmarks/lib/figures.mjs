// Small sums, and the line that sets a figure beside its target.
import { setTimeout as sleep } from 'node:timers/promises';

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const perSecond = (count, millis) => Math.round((1000 * count) / millis);

export function percentile(numbers, percent) {
  const sorted = Float64Array.from(numbers).sort();
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1];
}

/** Resolves to the milliseconds that the work took. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Has so many senders do the work for each index below the count. */
export function inParallel(senders, count, work) {
  const indexes = range(count).values();
  return Promise.all(range(senders).map(async () => {
    for (const index of indexes) await work(index);
  }));
}

export async function until(condition) {
  for (const deadline = Date.now() + 180_000; !(await condition()); await sleep(100)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
  }
}

const judge = (what, figure, target, met) =>
  console.log(`${met ? 'met   ' : 'MISSED'} ${what}: ${Number(figure.toPrecision(3))} (target: ${target})`);
export const atLeast = (what, figure, target) => judge(what, figure, `at least ${target}`, figure >= target);
export const atMost = (what, figure, target) => judge(what, figure, `at most ${target}`, figure <= target);
