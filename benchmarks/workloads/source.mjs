// A group whose items come from a query, at two sizes.
import assert from 'node:assert/strict';
import { atMost, perSecond, until } from '../lib/figures.mjs';
import { withSluice } from '../lib/sluice.mjs';
import { startTarget } from '../lib/target.mjs';

const SIZES = [1_000_000, 10_000_000];

export function source() {
  return withSluice({}, async (sluice) => {
    const { PGHOST, PGPORT, PGDATABASE, PGUSER, PGPASSWORD } = sluice.env;
    await sluice.sql(`CREATE TABLE contacts AS SELECT n AS id, 'user-' || n AS name FROM generate_series(1, ${SIZES.at(-1)}) n`);
    await sluice.sql('ALTER TABLE contacts ADD PRIMARY KEY (id); ANALYZE contacts');
    await sluice.admin.call('PUT', '/admin/sources/contacts', {
      type: 'sql',
      tenants: ['*'],
      url: `postgresql://${PGHOST}:${PGPORT}/${PGDATABASE}`,
      credentials: { username: PGUSER, password: PGPASSWORD },
      query: 'SELECT * FROM contacts WHERE id <= :last',
      key: 'id',
    });
    const [tenant, action] = [await sluice.admin.newTenant(), await sluice.admin.newAction((await startTarget()).url, { batchSize: 1000 })];
    const rows = {};
    for (const last of SIZES) {
      const start = performance.now();
      const { id } = await tenant.call('POST', `/task-groups?source=contacts&action=${action}`, { last });
      const reached = async (test) => {
        await until(async () => {
          const group = await tenant.call('GET', `/task-groups/${id}`);
          assert.equal(group.loadError, undefined);
          return test(group);
        });
        return Math.round(performance.now() - start);
      };
      const firstMs = await reached(({ succeeded }) => succeeded > 0);
      const loadedMs = await reached(({ open }) => !open);
      const endedMs = await reached(({ finishedAt }) => finishedAt);
      assert.equal((await tenant.call('GET', `/task-groups/${id}`)).succeeded, last);
      rows[last] = { firstMs, loadedMs, endedMs, perSecond: perSecond(last, endedMs) };
      console.table(rows);
    }
    atMost('ms until the first items have run', rows[SIZES.at(-1)].firstMs, 1000);
  });
}
