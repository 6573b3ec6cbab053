// Steps that follow the order of rows, and steps that draw from a seed, on enough rows to be cut into tasks.
import { join } from 'node:path';
import {
  col,
  collectList,
  currentTimestamp,
  desc,
  explode,
  expr,
  first,
  monotonicallyIncreasingId,
  rank,
  SparkSession,
  sum,
  udf,
  uuid,
  Window,
} from 'brazier/sql';
import { afterAll, describe, expect, test } from 'vitest';
import { folderOf } from '../support/command.js';

const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off' };
const smallTasks = { ...conf, 'spark.sql.adaptive.advisoryPartitionSizeInBytes': '256k' };
const spark = await SparkSession.create({ master: 'local[2]', conf: smallTasks });
afterAll(() => spark.stop());

describe('an order whose keys are not columns', () => {
  // Each of 10,000 keys has one value among the 10,000 highest.
  const rows = spark.range(0, 60_000, 1, 4).selectExpr('id * 7919 % 60000 as v').withColumn('k', col('v').mod(10_000));
  const sorted = rows.orderBy(desc('v'));
  const countHighest = (frame) => frame.where('v >= 50000').count();
  const place = rank().over(Window.partitionBy(col('v').mod(7)).orderBy('v'));

  test.each([
    ['SQL text', () => spark.sql`from ${rows} order by -v`],
    ['a view and a CTE', () => spark.sql`with kept as (from ${sorted} where v > 3) from (from kept)`],
    ['a cache, a limit and a window', () => spark.sql`from ${sorted}`.cache().limit(55_000).withColumn('place', place)],
    ['sortWithinPartitions', () => rows.repartition('k').sortWithinPartitions(desc('v'))],
    ['map', () => sorted.map((row) => row, 'v bigint, k bigint')],
  ])('is followed by dropDuplicates after %s', async (_, make) => {
    expect(await countHighest(make().dropDuplicates('k'))).toBe(10_000);
  });

  test('is an error for a DISTINCT ON that would ignore it', async () => {
    const nested = spark.sql`with kept as (from ${sorted}) from (select distinct on (k) * from kept)`;
    await expect(nested.count()).rejects.toThrow('Put the ORDER BY in its own SELECT');
    expect(await spark.sql`select distinct on (k) * from ${rows}`.count()).toBe(10_000);
  });

  test('is followed by aggregates and by row numbers', async () => {
    const few = spark.sql`select v, [v, -v] as pair from ${rows} where v between 1 and 3 order by v desc`;
    const items = few.select({ item: explode('pair') }).withColumn('number', monotonicallyIncreasingId());
    expect(await items.agg({ items: collectList('item'), last: expr('last(number)') }).first()).toEqual({
      items: [3n, -3n, 2n, -2n, 1n, -1n],
      last: 5n,
    });
  });

  test('is followed when one executor would run the query on several threads', async () => {
    await using session = await SparkSession.create({ master: 'local[2]', conf });
    const path = join(folderOf({}), 'rows');
    await session.range(0, 400_000, 1, 4).selectExpr('id as v', 'id % 50000 as k').write.parquet(path);
    const ordered = session.read.parquet(path).orderBy(desc('v'));
    const results = [
      session.sql`from ${ordered}`.groupBy('k').agg({ v: first('v') }),
      session.sql`select first(v) as v from ${ordered} group by k`,
      ordered.groupBy('k').agg({ v: expr('first(v) + 0') }),
    ];
    for (const result of results) expect(await result.where('v >= 350000').count()).toBe(50_000);
  });
});

test("a window with no order of its own follows the DataFrame's", async () => {
  const windowed = spark
    .range(1, 4)
    .orderBy(desc('id'))
    .select({
      running: sum('id').over(Window.rowsBetween(Window.unboundedPreceding, 0)),
      all: collectList('id').over(Window.partitionBy()),
      newest: first('id', true).over(Window.partitionBy(col('id').mod(2))),
    });
  const all = [3n, 2n, 1n];
  expect(await windowed.collect()).toEqual([
    { running: 3n, all, newest: 3n },
    { running: 5n, all, newest: 2n },
    { running: 6n, all, newest: 3n },
  ]);
});

describe('a seeded split', () => {
  const numbers = spark.range(2000);
  const idsOf = async (frame) => (await frame.select('id').collect()).map(({ id }) => Number(id));

  test('of an earlier one has the same rows after a save or an RDD, in the right shares', async () => {
    const [training] = numbers.randomSplit([4, 1], 42);
    const path = join(folderOf({}), 'training');
    await training.write.parquet(path);
    const parts = [];
    for (const again of [spark.read.parquet(path), training.rdd.toDF('id bigint')]) {
      parts.push(new Set(await idsOf(again.randomSplit([4, 1], 42)[1])));
    }
    expect(parts[0].size / (await training.count())).toBeCloseTo(0.2, 1);
    expect(parts[1]).toEqual(parts[0]);
  });

  test.each([
    ['a time', currentTimestamp()],
    ['a UUID', uuid()],
  ])('puts each row in one part, though %s differs between actions', async (_, column) => {
    const parts = numbers.withColumn('extra', column).repartition(2).randomSplit([1, 1], 7);
    const ids = [...(await idsOf(parts[0])), ...(await idsOf(parts[1]))];
    expect([ids.length, new Set(ids).size]).toEqual([2000, 2000]);
  });

  test('does not depend on the last digits of a double', async () => {
    const sampleWith = (factor) => idsOf(numbers.withColumn('total', col('id').mul(factor)).sample(0.5, 7));
    expect(new Set(await sampleWith(1.5 + 1e-15))).toEqual(new Set(await sampleWith(1.5)));
  });

  test('computes its rows once, though it counts them too', async () => {
    const calls = spark.sparkContext.longAccumulator();
    const counted = (value) => {
      calls.add(1);
      return value;
    };
    await numbers.map(counted, 'id bigint').sample(0.5, 1).collect();
    await numbers.select(udf(counted, 'bigint')('id')).sample(0.5, 1).collect();
    expect(calls.value).toBe(4000);
  });
});
