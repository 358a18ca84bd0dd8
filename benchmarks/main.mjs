// Runs workloads against the built jar. A workload that loses anything ends the run with an error.
import { cpus } from 'node:os';
import { backlog } from './workloads/backlog.mjs';
import { bulk, idle, large, pull, ten, tiny } from './workloads/bulk.mjs';
import { calculated } from './workloads/calculated.mjs';
import { catchUp } from './workloads/catch-up.mjs';
import { edge } from './workloads/edge.mjs';
import { history } from './workloads/history.mjs';
import { mqtt } from './workloads/mqtt.mjs';
import { neighbours } from './workloads/neighbours.mjs';
import { opcUa } from './workloads/opc-ua.mjs';
import { latency, poll } from './workloads/polling.mjs';
import { promises } from './workloads/promises.mjs';
import { push } from './workloads/push.mjs';
import { query } from './workloads/query.mjs';
import { routes } from './workloads/routes.mjs';
import { scale } from './workloads/scale.mjs';
import { soak } from './workloads/soak.mjs';
import { spread } from './workloads/spread.mjs';
import { source } from './workloads/source.mjs';
import { store } from './workloads/store.mjs';

const workloads = { bulk, tiny, pull, source, ten, backlog, routes, spread, large, idle, promises, push, store, mqtt, opcUa, poll, edge, latency, calculated, catchUp, history, query, scale, neighbours, soak };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(workloads);
if (!wanted.every((word) => Object.hasOwn(workloads, word.split('=')[0]))) {
  console.error(`Usage: benchmarks/run [WORKLOAD[=PART,...]]... with workloads ${Object.keys(workloads).join(', ')}`);
  process.exit(2);
}

console.log(`${cpus().length} cores of ${cpus()[0].model}`);
for (const word of wanted) {
  const [name, parts] = word.split('=');
  console.log(`\n== ${name}`);
  await workloads[name](parts?.split(','));
}
