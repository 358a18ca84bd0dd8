import { useEffect, useRef, useState } from './lib.js';

/** After this long without a reply, what is shown counts as old. */
const OVERDUE = 5000;

const refreshers = new Set();

/** Reloads everything on the page now, after a change. */
export const refresh = () => refreshers.forEach((load) => load());

/** Loads again and again while the tab is visible. After a failure or a long wait, the last data is kept and is `stale`. */
export function useLive(loader, keys = [], every = 2000) {
  const identity = JSON.stringify(keys);
  const [state, setState] = useState({});
  useEffect(() => {
    let turn = 0;
    let timer;
    async function load() {
      const mine = ++turn;
      clearTimeout(timer);
      const update = (outcome) => mine === turn && setState((old) => ({ ...(old.identity === identity && old), ...outcome, identity }));
      const overdue = setTimeout(() => update({ stale: true }), OVERDUE);
      const outcome = await loader().then(
        (data) => ({ data, error: null, stale: false, at: new Date().toISOString() }),
        (error) => ({ error, stale: true }),
      );
      clearTimeout(overdue);
      update(outcome);
      if (mine === turn) timer = setTimeout(() => document.hidden || load(), every);
    }
    refreshers.add(load);
    load();
    return () => {
      turn++;
      clearTimeout(timer);
      refreshers.delete(load);
    };
  }, [identity]);
  return state.identity === identity ? state : {};
}

/** How fast a count has grown over the last ten seconds, or null until that can be said. */
export function useRate(count) {
  const samples = useRef([]).current;
  const now = Date.now();
  if (!samples.length || now - samples.at(-1).at > 500) samples.push({ at: now, count });
  while (samples.length > 2 && now - samples[0].at > 10_000) samples.shift();
  const seconds = (samples.at(-1).at - samples[0].at) / 1000;
  return seconds > 0 ? Math.max(0, samples.at(-1).count - samples[0].count) / seconds : null;
}

document.addEventListener('visibilitychange', () => document.hidden || refresh());
