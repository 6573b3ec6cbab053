import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HashPartitioner, SparkContext } from 'brazier';

// 'costarring' and 'liquid' have the same hash, so only a comparison tells them apart.
const KEYS = [0, 1, '1', 1n, NaN, null, 2.5, 'costarring', 'liquid', [1, 'a'], { a: 1 }, new Date(5)];
const keyOf = (i) => (i % 3 === 0 ? KEYS[(i / 3) % KEYS.length] : 100 + ((i * 7) % 500));
const left = Array.from({ length: 1500 }, (_, i) => [keyOf(i), i]);
const right = Array.from({ length: 400 }, (_, i) => [i % 4 === 0 ? `right ${i % 40}` : keyOf(i), `r${i}`]);

const valuesOf = (pairs, key) => pairs.filter(([other]) => Object.is(other, key)).map(([, value]) => value);
const keysOf = (...sides) => [...new Set(sides.flat().map(([key]) => key))];
const textOf = (record) => JSON.stringify(record, (_, v) => (typeof v === 'bigint' || Number.isNaN(v) ? `#${v}` : v));
const unordered = (records) => records.map(textOf).sort();

function joined(keepLeft, keepRight) {
  const orNull = (values, kept) => (values.length === 0 && kept ? [null] : values);
  return keysOf(left, right).flatMap((key) =>
    orNull(valuesOf(left, key), keepRight).flatMap((a) =>
      orNull(valuesOf(right, key), keepLeft).map((b) => [key, [a, b]]),
    ),
  );
}

test('a group that is too large for an array, but fits in memory, gives the same objects at each pass', async () => {
  await using sc = await SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } });
  const groups = sc
    .range(0, 2000)
    .map((i) => [0, { text: 'x'.repeat(10_000), i, isSeen: false }])
    .groupByKey(1);
  const summaries = groups.mapValues((values) => {
    for (const value of values) value.isSeen = true;
    return [Array.isArray(values), [...values].filter(({ isSeen }) => isSeen).length];
  });
  expect(await summaries.collect()).toEqual([[0, [false, 2000]]]);
});

// At 11 records a run, there are more runs than one merge takes, and the larger groups stay on disk.
describe.each([undefined, 300, 11])('spilling after %s records', (threshold) => {
  let sc, a, b;
  beforeAll(async () => {
    const conf = { 'spark.ui.enabled': false, 'spark.shuffle.spill.numElementsForceSpillThreshold': threshold };
    sc = await SparkContext.create({ master: 'local[2]', conf });
    [a, b] = [sc.parallelize(left, 3), sc.parallelize(right, 2)];
  });
  afterAll(() => sc.stop());

  test('an aggregation merges each key in the order of its values', async () => {
    const got = await a
      .mapValues(String)
      .reduceByKey((x, y) => `${x} ${y}`, 1)
      .collect();
    expect(unordered(got)).toEqual(unordered(keysOf(left).map((key) => [key, valuesOf(left, key).join(' ')])));
  });

  test('a group keeps the order of its values, and can be read twice', async () => {
    const got = await a
      .groupByKey(1)
      .mapValues((values) => [values.length, [...values], values])
      .collect();
    const expected = keysOf(left).map((key) => [key, valuesOf(left, key)]);
    expect(unordered(got)).toEqual(unordered(expected.map(([key, values]) => [key, [values.length, values, values]])));
  });

  test('objects are grouped and sorted by keys that are objects', async () => {
    const visits = Array.from({ length: 1200 }, (_, id) => ({ id, at: new Date(id), place: { city: `c${id % 7}` } }));
    const cities = visits.slice(0, 7).map(({ place }) => place);
    const groups = cities.map((place) => [place, visits.filter((visit) => visit.place.city === place.city)]);
    const rdd = sc.parallelize(visits, 2);
    const grouped = await rdd.groupBy(({ place }) => place, 1).collect();
    expect(grouped.toSorted(([x], [y]) => x.city.localeCompare(y.city))).toEqual(groups);
    const sorted = await rdd.sortBy(({ place, at }) => [place.city, at], true, 1).collect();
    expect(sorted).toEqual(groups.flatMap(([, group]) => group));
  });

  test('a group past the limit is not held as an array', async () => {
    const lazy = await a
      .groupByKey(1)
      .filter(([, values]) => !Array.isArray(values))
      .count();
    expect(lazy).toBe(threshold === 11 ? KEYS.length : 0);
  });

  test('a cogroup lines up its sides', async () => {
    const expected = keysOf(left, right).map((key) => [key, [valuesOf(left, key), valuesOf(right, key)]]);
    expect(unordered(await a.cogroup(b, 2).collect())).toEqual(unordered(expected));
  });

  test.each([
    ['join', false, false],
    ['leftOuterJoin', true, false],
    ['rightOuterJoin', false, true],
    ['fullOuterJoin', true, true],
  ])('%s', async (operator, keepLeft, keepRight) => {
    expect(unordered(await a[operator](b, 1).collect())).toEqual(unordered(joined(keepLeft, keepRight)));
  });

  test('a join takes a key whose right side alone does not fit, and a left side that is async', async () => {
    const heavy = Array.from({ length: 700 }, (_, i) => ['heavy', i]);
    const few = sc.parallelize(['heavy', 'lone', 'heavy'], 1).map((key) => [key, key.length]);
    const many = sc.parallelize([...heavy, ['other', 0]], 2).partitionBy(new HashPartitioner(1));
    const waiting = few.partitionBy(new HashPartitioner(1)).mapPartitions(
      async function* (pairs) {
        yield* pairs;
      },
      { preservesPartitioning: true },
    );
    const matches = heavy.map(([key, i]) => [key, [5, i]]);
    const expected = [...matches, ...matches, ['lone', [4, null]], ['other', [null, 0]]];
    expect(unordered(await waiting.fullOuterJoin(many).collect())).toEqual(unordered(expected));
  });

  test.each([true, false])('a sort is stable (ascending: %s)', async (ascending) => {
    const pairs = left.map(([, i]) => [(i * 37) % 101, i]);
    const expected = pairs.toSorted(([x], [y]) => (ascending ? x - y : y - x));
    expect(await sc.parallelize(pairs, 3).sortByKey(ascending, 2).collect()).toEqual(expected);
  });

  test('a cartesian product reads its right side again for each record', async () => {
    const got = await sc.parallelize([1, 2], 1).cartesian(sc.parallelize(right, 1)).collect();
    expect(got).toEqual([1, 2].flatMap((x) => right.map((y) => [x, y])));
  });
});
