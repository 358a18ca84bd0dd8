// PostgreSQL's own loading speed, which is the ceiling for storing rows.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { percentile, range, timed } from './figures.mjs';

/** The median milliseconds of three COPYs of `count` rows, each into a new table with these columns. */
export async function bareCopy(sluice, columns, count, row) {
  const file = join(sluice.folder, 'rows.tsv');
  writeFileSync(file, range(count).map((index) => `${row(index).join('\t')}\n`).join(''));
  const millis = [];
  while (millis.length < 3) {
    await sluice.sql(`CREATE TABLE bare (${columns})`);
    millis.push(await timed(() => sluice.sql(`\\copy bare FROM '${file}'`)));
    await sluice.sql('DROP TABLE bare');
  }
  await sluice.sql('CHECKPOINT');
  return percentile(millis, 50);
}
