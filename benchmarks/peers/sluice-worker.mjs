// A pull worker that does nothing, with two pulls open so that one is served while the other's results are sent.
import { Client } from '../lib/client.mjs';
import { range } from '../lib/figures.mjs';

const [url, action, key] = process.argv.slice(2);
const sluice = new Client(url, key);

async function work(loop) {
  for (;;) {
    const { jobs } = await sluice.call('POST', `/actions/${action}/pull`, { worker: `loop-${loop}`, max: 1000, wait: '10s' });
    if (jobs.length) await sluice.call('POST', `/actions/${action}/results`, { results: jobs.map(({ token }) => ({ token, status: 'succeeded' })) });
  }
}

await Promise.all(range(2).map(work));
