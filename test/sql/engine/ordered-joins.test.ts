// Tables that are stored in the order of a key are joined range by range. The rows must be DuckDB's, however they lie.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { SparkSession } from 'brazier/sql';
import { boundsFor, rowGroupsByRange } from '../../../dist/runtime/driver/sql/planner/relations/key-ranges.js';
import { duckdb } from '../../support/duckdb.js';

const folder = mkdtempSync(join(tmpdir(), 'brazier-ordered-'));
const conf = {
  'spark.ui.port': 0,
  'spark.ui.enabled': true,
  'spark.sql.autoBroadcastJoinThreshold': -1,
  'spark.sql.files.maxPartitionBytes': '100k',
  'spark.sql.adaptive.advisoryPartitionSizeInBytes': '400k',
};
const spark = await SparkSession.create({ master: 'local[2]', conf });
afterAll(async () => {
  await spark.stop();
  rmSync(folder, { recursive: true });
});

/** Writes a file of 30,000 rows for each expression of `i`, which gives the key. It returns the SQL that reads them. */
async function table(name, ...keys) {
  mkdirSync(join(folder, name));
  for (const [index, key] of keys.entries()) {
    await duckdb(`COPY (SELECT ${key} AS id, i::INT AS n FROM range(30000) t(i))
      TO '${join(folder, name, `${index}.parquet`)}' (ROW_GROUP_SIZE 2048)`);
  }
  return `'${join(folder, name, '*.parquet')}'`;
}

// Keys repeat across the edges of row groups, some are negative, files are out of order, and a late row group has nulls.
const orders = await table('orders', 'nullif(i + 20000, 45000)', 'i - 10000');
const lines = await table('lines', 'i // 3 * 2 - 12000', 'nullif(i // 3 * 2 + 8000, 20000)', '60000 - i');
const random = await table('random', '(hash(i) % 50000)::BIGINT', '(hash(-i) % 50000)::BIGINT');
const elsewhere = await table('elsewhere', '9223372036854775807 - i', '-9223372036854775808 + i');
const nulls = await table('nulls', 'i', 'NULL::BIGINT');
const hot = await table('hot', 'if(i < 29000, 7, i)', 'if(i < 29000, 7, i)', 'if(i < 29000, 7, i)');

async function latestPlan() {
  const { uiWebUrl, applicationId } = spark.sparkContext;
  const queries = await (await fetch(`${uiWebUrl}/api/v1/applications/${applicationId}/sql`)).json();
  return queries.toSorted((a, b) => a.id - b.id).at(-1).planDescription;
}

const pairs = (from) => `SELECT a.id, a.n, b.id AS other, b.n AS m FROM ${from}`;

test.each([
  ['inner', true, pairs(`${orders} a JOIN ${lines} b ON a.id = b.id`)],
  ['left', true, pairs(`${orders} a LEFT JOIN ${lines} b ON a.id = b.id AND b.n % 2 = 0`)],
  ['full', true, pairs(`${orders} a FULL JOIN ${lines} b ON a.id = b.id`)],
  ['null-safe', true, pairs(`${orders} a JOIN ${lines} b ON a.id IS NOT DISTINCT FROM b.id`)],
  ['second key', true, pairs(`${orders} a JOIN ${lines} b ON a.n % 2 = b.n % 2 AND a.id = b.id`)],
  ['as of', true, pairs(`${orders} a ASOF JOIN ${orders} b ON a.id = b.id AND a.n >= b.n`)],
  ['anti', true, `FROM ${orders} a WHERE NOT EXISTS (FROM ${lines} b WHERE a.id = b.id AND b.n > 99)`],
  ['semi', true, `FROM ${lines} a WHERE id IN (SELECT id FROM ${orders} WHERE n % 3 = 0)`],
  ['disjoint', true, pairs(`${orders} a FULL JOIN ${elsewhere} b ON a.id = b.id`)],
  ['not in', false, `FROM ${lines} a WHERE id NOT IN (SELECT id FROM ${orders})`],
  ['unordered', false, pairs(`${orders} a JOIN ${random} b ON a.id = b.id`)],
  ['computed', false, pairs(`${orders} a JOIN ${lines} b ON a.id = 40000 - b.id`)],
  ['shadowed', false, pairs(`${orders} a JOIN (SELECT -id AS id, n FROM ${lines}) b ON a.id = b.id`)],
  ['all-null', false, pairs(`${orders} a FULL JOIN ${nulls} b ON a.id = b.id`)],
  ['skewed', false, pairs(`${orders} a JOIN ${hot} b ON a.id = b.id`)],
])(
  "the %s join gives DuckDB's rows, and whether its plan is an ordered join is %s",
  async (_name, isOrdered, select) => {
    const sql = `SELECT count(*)::INT AS rows, bit_xor(hash(t))::VARCHAR AS digest FROM (${select}) t`;
    expect(await spark.sql(sql).collect()).toEqual(await duckdb(sql));
    expect((await latestPlan()).includes('Ordered join')).toBe(isOrdered);
  },
);

describe('the ranges of row groups', () => {
  const span = (lowest, highest, mayHaveNulls = false) => ({
    lowest: BigInt(lowest),
    highest: BigInt(highest),
    mayHaveNulls,
    bytes: 1,
  });

  test('start at the lowest key of a row group', () => {
    const spans = [span(30, 39), span(0, 9), span(20, 29), span(10, 19)];
    expect(boundsFor(spans, 2)).toEqual([20n]);
  });

  test('are refused if each would read most of the table', () => {
    const spans = Array.from({ length: 12 }, (_, i) => span(i, 1000));
    expect(boundsFor(spans, 3)).toBeUndefined();
  });

  test('include a row group that ends on their start, and the first includes all that have nulls', () => {
    expect(rowGroupsByRange([span(0, 10), span(10, 19), span(20, 29, true)], [10n, 20n])).toEqual([
      [0, 2],
      [0, 1],
      [2],
    ]);
  });
});
