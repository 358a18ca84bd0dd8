// What four partitions on two nodes do for one group, against one partition.
import { atLeast, until } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { startTarget } from '../lib/target.mjs';

const ITEMS = 20_000;
const WORKERS = 8;

export function spread() {
  return withSluice({}, (sluice) =>
    sluice.withSecondWorker(async () => {
      const target = await startTarget({ delayMs: 50 });
      const [tenant, action] = [await sluice.admin.newTenant(), await sluice.admin.newAction(target.url)];
      const rateOn = async (count, nodes, items = ITEMS) => {
        await sluice.admin.call('PUT', '/admin/partitioning', { count, minWorkers: WORKERS, maxWorkers: WORKERS });
        await until(async () => {
          const { items: all } = await sluice.admin.call('GET', '/admin/partitions');
          return all.length === count && all.every(({ owner }) => owner) && new Set(all.map(({ owner }) => owner)).size === nodes;
        });
        const { itemsPerSecond } = await tenant.run(action, items);
        target.assertEachOnce(items);
        return itemsPerSecond;
      };
      // Or only the first of the two would pay for loading and compiling.
      await rateOn(4, 2, ITEMS / 4);
      const four = await rateOn(4, 2);
      const one = await rateOn(1, 1);
      console.log({ one, four });
      atLeast('times one partition', four / one, 3.6);
    }));
}
