// The highest rate of pushed values that leaves no growing backlog.
import { setTimeout as sleep } from 'node:timers/promises';
import { bareCopy } from '../lib/copy.mjs';
import { atLeast, perSecond, range, timed } from '../lib/figures.mjs';
import { pointName, withSite } from '../lib/site.mjs';
import { withSluice } from '../lib/sluice.mjs';

const DEVICES = 100;
const POINTS = 100;
const DEVICES_PER_PUSH = 20;
const SENDERS = 8;
const MOST_BACKLOG = 300_000;
const COPY_ROWS = 1_000_000;
const STAMP = new Date(0).toISOString();

export function push() {
  // History settles within the minute, so that the figure pays for compaction.
  return withSluice({ heap: '1g', settings: ['--sluice.values.settle-after=30s'] }, async (sluice) => {
    const columns = 'point bigint, at timestamptz, value float8, quality smallint, PRIMARY KEY (point, at)';
    const row = (index) => [index % (DEVICES * POINTS), new Date(1000 * Math.floor(index / DEVICES / POINTS)).toISOString(), reading(), 0];
    const copyRate = perSecond(COPY_ROWS, await bareCopy(sluice, columns, COPY_ROWS, row));
    await withSite(sluice, async (site) => {
      for (const device of range(DEVICES)) await site.tenant.call('PUT', `/devices/device-${device}`, { protocol: 'push' });
      const pushes = range(DEVICES / DEVICES_PER_PUSH).map(template);
      const cold = await flood(site, pushes, 120_000);
      const warm = await flood(site, pushes, 60_000);
      await site.assertNothingLost(cold.values + warm.values, DEVICES * POINTS);
      console.table({ 'bare COPY': { perSecond: copyRate }, cold, warm });
      atLeast('% of a bare COPY', (100 * warm.perSecond) / copyRate, 70);
    });
  });
}

const reading = () => Math.floor(2200 + 200 * Math.random()) / 10;

/** Makes one push's bodies cheaply, since the sender shares the cores: only the time and the decimal change. */
function template(push) {
  const lines = range(DEVICES_PER_PUSH * POINTS).map((index) => {
    const device = `device-${push * DEVICES_PER_PUSH + Math.floor(index / POINTS)}`;
    return `{"device":"${device}","point":"${pointName(index % POINTS)}","value":${reading().toFixed(1)},"at":"${STAMP}"}\n`;
  });
  const blank = Buffer.from(lines.join(''));
  const places = [...lines.join('').matchAll(STAMP)].map(({ index }) => index);
  let last = 0;
  return () => {
    last = Math.max(Date.now(), last + 1);
    const [body, stamp] = [Buffer.from(blank), Buffer.from(new Date(last).toISOString())];
    for (const place of places) {
      body.set(stamp, place);
      body[place - ',"at":"'.length - 1] = 48 + 10 * Math.random();
    }
    return body;
  };
}

/** The senders push whenever the backlog is under its bound. The time runs until every stage has every value. */
async function flood(site, pushes, millis) {
  const end = Date.now() + millis;
  let [values, turn, backlog, peakBacklog] = [0, 0, 0, 0];
  const send = async () => {
    while (Date.now() < end) {
      if (backlog > MOST_BACKLOG) await sleep(20);
      else await site.tenant.call('POST', '/values', pushes[turn++ % pushes.length]()).then(({ accepted }) => (values += accepted));
    }
  };
  const watch = async () => {
    for (; Date.now() < end; await sleep(250)) peakBacklog = Math.max(peakBacklog, (backlog = await site.backlog()));
  };
  const took = await timed(() => Promise.all([...range(SENDERS).map(send), watch()]).then(() => site.drained()));
  return { perSecond: perSecond(values, took), values, peakBacklog };
}
