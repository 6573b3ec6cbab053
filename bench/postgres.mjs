// Times reading and writing a table of Postgres against psql's \copy of the same rows. It fails on a wrong answer, or
// if either takes over twice as long. Usage: npm run bench -- postgres [ROWS] [ROUNDS]
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { tsImport } from 'tsx/esm/api';
import { SparkSession } from 'brazier/sql';
import { program } from '../scripts/programs.mjs';
import { median } from './median.mjs';

const { startPostgres } = await tsImport('../test/support/postgres.ts', import.meta.url);

const ROWS = Number(process.argv[2] ?? 5_000_000);
const ROUNDS = Number(process.argv[3] ?? 3);
const MAX_RATIO = 2;

const folder = mkdtempSync(join(tmpdir(), 'brazier-postgres-bench-'));
const [csv, parquet] = [join(folder, 'orders.csv'), join(folder, 'orders')];
const { url, sql, stop } = await startPostgres({ settings: ["max_wal_size = '4GB'", 'autovacuum = off'] });
const spark = await SparkSession.create({ master: 'local[2]', conf: { 'spark.ui.enabled': false } });

const psql = (command) => promisify(execFile)(program('psql'), ['--no-psqlrc', url, '--command', command]);

// Each side ends with the rows in a file, and then loads that file.
const STEPS = {
  'read, psql': () => psql(`\\copy orders TO '${csv}' (FORMAT csv)`),
  'read, Brazier': () => spark.read.postgres({ url, table: 'orders' }).write.parquet(parquet, { mode: 'overwrite' }),
  'write, psql': () => psql(`\\copy loaded FROM '${csv}' (FORMAT csv)`),
  'write, Brazier': () => spark.read.parquet(parquet).write.postgres({ url, table: 'loaded', mode: 'append' }),
};

function checksumOf(table) {
  return sql(`SELECT count(*), sum(hash_record_extended(each, 0)) FROM ${table} AS each`);
}

try {
  await sql(`
    CREATE TABLE orders AS
    SELECT n::bigint AS id, n % 100000 AS customer, 'item number ' || n % 5000 AS item,
           (n % 100000 / 100.0)::numeric(12,2) AS total, n % 3 = 0 AS paid, DATE '2031-01-01' + n % 365 AS day,
           TIMESTAMPTZ '2031-01-01 00:00+00' + n * INTERVAL '1.001 seconds' AS placed_at
    FROM generate_series(1, ${ROWS}) AS n;
    CREATE TABLE loaded (LIKE orders)`);
  await sql('VACUUM ANALYZE orders');
  const expected = await checksumOf('orders');
  const times = Object.fromEntries(Object.keys(STEPS).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, step] of Object.entries(STEPS)) {
      await sql('TRUNCATE loaded; CHECKPOINT');
      const startedAt = performance.now();
      await step();
      times[name].push((performance.now() - startedAt) / 1000);
    }
    assert.deepEqual(await checksumOf('loaded'), expected);
  }
  const figures = ['read', 'write'].map((direction) => {
    const [theirs, ours] = [median(times[`${direction}, psql`]), median(times[`${direction}, Brazier`])];
    return { direction, 'psql, s': theirs, 'Brazier, s': ours, ratio: Number((ours / theirs).toFixed(2)) };
  });
  console.table(figures);
  for (const { direction, ratio } of figures)
    assert(ratio <= MAX_RATIO, `The ${direction} took ${ratio} times as long.`);
} finally {
  await spark.stop();
  await stop();
  rmSync(folder, { recursive: true });
}
