import { useEffect, useState } from '../lib.js';
import { parse } from '../transport.js';

/** Sluice sends an event each second. */
const OVERDUE = 5000;
const GIVE_UP = 20_000;
const RETRY = 2000;

function merged(old, { now, layout, values = [], alarms, charts }) {
  const kept = layout ? { layout, values: {}, alarms: {}, charts: {} } : old;
  const byPoint = { ...kept.values, ...Object.fromEntries(values.map((value) => [value.point, value])) };
  return { ...kept, now, live: true, refusal: null, values: byPoint, alarms: alarms ?? kept.alarms, charts: charts ?? kept.charts };
}

/** Not EventSource, which sends no headers and gives up for good after an error page. */
async function readEvents(url, headers, signal, onEvent) {
  const reply = await fetch(url, { headers, signal, cache: 'no-store' });
  if (!reply.ok) return reply.json();
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = '', read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop();
    lines.filter((line) => line.startsWith('data:')).forEach((line) => onEvent(parse(line.slice(5))));
  }
}

/** Follows a board through any outage. It is `live` only while events keep coming, and has a `refusal` once it may not be shown. */
export function useBoard(url, headers) {
  const [board, setBoard] = useState({});
  useEffect(() => {
    let connection;
    let heardAt = Date.now();
    let open = true;
    const watchdog = setInterval(() => {
      if (Date.now() - heardAt > OVERDUE) setBoard((old) => ({ ...old, live: false }));
      if (Date.now() - Math.max(heardAt, connection.openedAt) > GIVE_UP) connection.abort();
    }, 1000);
    async function follow() {
      connection = Object.assign(new AbortController(), { openedAt: Date.now() });
      const problem = await readEvents(url, headers, connection.signal, (event) => {
        heardAt = Date.now();
        setBoard((old) => merged(old, event));
      }).catch(() => null);
      if (!open) return;
      setBoard((old) => (problem?.status < 500 && problem.status !== 429 ? { refusal: problem.detail } : { ...old, live: false }));
      setTimeout(() => open && follow(), RETRY);
    }
    setBoard({});
    follow();
    return () => {
      open = false;
      clearInterval(watchdog);
      connection.abort();
    };
  }, [url]);
  return board;
}
