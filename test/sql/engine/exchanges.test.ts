import { afterAll, expect, test } from 'vitest';
import { col, SparkSession } from 'brazier/sql';
import { duckdb } from '../../support/duckdb.js';

const conf = { 'spark.ui.enabled': false, 'spark.sql.adaptive.advisoryPartitionSizeInBytes': 1 };
// With four slots, each database thread runs its statements itself, and not on Node's pool.
const spark = await SparkSession.create({ master: 'local[4]', conf: { ...conf, 'spark.sql.shuffle.partitions': 4 } });
afterAll(() => spark.stop());

const AS_TEXT = 'COLUMNS(*)::VARCHAR';
const sorted = (rows) => rows.map((row) => JSON.stringify(Object.values(row))).sort();

async function expectUnchanged(sql) {
  const expected = await duckdb(`SET TimeZone = 'UTC'; SELECT ${AS_TEXT}, typeof(COLUMNS(*)) FROM (${sql})`);
  const frame = spark.sql(sql);
  for (const moved of [frame.repartition(2), frame.cache()]) {
    moved.createOrReplaceTempView('moved');
    expect(sorted(await spark.sql(`SELECT ${AS_TEXT}, typeof(COLUMNS(*)) FROM moved`).collect())).toEqual(
      sorted(expected),
    );
  }
}

test('every type of DuckDB crosses a shuffle, and a cache, unchanged', async () => {
  await expectUnchanged('FROM test_all_types()');
});

test('types that Parquet would bend are kept also inside others', async () => {
  const huge = '170141183460469231731687303715884105727::HUGEINT';
  await expectUnchanged(`SELECT
    [${huge}, 1, NULL] AS list, [[INTERVAL 1 MICROSECOND], NULL, []] AS lists, [${huge}]::HUGEINT[1] AS fixed,
    {'a b': ${huge}, nested: {zoned: '01:00:00+03'::TIMETZ}, plain: 1} AS struct, NULL::STRUCT(a HUGEINT) AS no_struct,
    MAP {${huge}: INTERVAL 3 MICROSECONDS} AS map, union_value(n := ${huge})::UNION(n HUGEINT, s TEXT) AS number_member,
    union_value(s := '1')::UNION(n HUGEINT, s TEXT) AS text_member, (${huge}, 'a, b') AS tuple, '{"a": 1}'::JSON AS json,
    '-0.0'::DOUBLE AS minus_zero, {a: [1, 2]}::VARIANT AS variant`);
});

test('sorted rows keep their order within a group', async () => {
  const frame = spark.range(0, 3000).orderBy(col('id').desc());
  frame.createOrReplaceTempView('descending');
  const groups = await spark.sql('SELECT list(id) AS ids FROM descending GROUP BY id % 3').collect();
  const firstOf = (ids) => Number(ids[0]);
  expect(groups.map(({ ids }) => firstOf(ids)).sort()).toEqual([2997, 2998, 2999]);
  for (const { ids } of groups)
    expect(ids.map(Number)).toEqual(Array.from({ length: 1000 }, (_, i) => firstOf(ids) - 3 * i));
});
