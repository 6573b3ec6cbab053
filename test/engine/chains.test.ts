// Random chains of operators, beside the same chains over plain arrays.
import { inspect } from 'node:util';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { startContext } from '../files/support.js';

const KEYS = [
  0,
  1,
  -1,
  2 ** 31,
  0.5,
  NaN,
  Infinity,
  '',
  '0',
  'é',
  '😀',
  '\ud800',
  'function () {}',
  '__proto__',
  null,
  undefined,
  true,
  1n,
  [1, 'a'],
  [],
  { a: 1 },
  new Date(0),
];
const VALUES = [
  ...KEYS,
  -0,
  new Map([[1, 2]]),
  new Set(['a']),
  [[1], [2, [3]]],
  { b: { c: null } },
  Buffer.of(1),
  JSON.parse('{"__proto__": 1}'),
];

const show = (value) => inspect(value, { depth: null, breakLength: Infinity, maxArrayLength: null, compact: true });
const asBag = (items) => [...items].map(show).sort();
const isPair = (record) => Array.isArray(record);

function groups(pairs) {
  const byKey = new Map();
  for (const [key, value] of pairs) byKey.set(show(key), [key, [...(byKey.get(show(key))?.[1] ?? []), value]]);
  return [...byKey.values()];
}

const matching = (pairs, key) => pairs.filter(([other]) => show(other) === show(key)).map(([, value]) => value);
const orNull = (values) => (values.length > 0 ? values : [null]);
const rekey = ([key, value]) => [show(value).length % 3, key];
const twice = (pair) => [pair, pair];
const keep = ([key]) => show(key).length % 2 === 0;

// Each takes and gives pairs: on an RDD, and on an array. `n` is a number of partitions, and `other` more pairs.
const OPERATORS = {
  map: [(rdd) => rdd.map(rekey), (all) => all.map(rekey)],
  flatMap: [(rdd) => rdd.flatMap(twice), (all) => all.flatMap(twice)],
  filter: [(rdd) => rdd.filter(keep), (all) => all.filter(keep)],
  mapValues: [(rdd) => rdd.mapValues((value) => [value]), (all) => all.map(([key, value]) => [key, [value]])],
  mapPartitions: [(rdd) => rdd.mapPartitions((pairs) => [...pairs].reverse()), (all) => all],
  glom: [(rdd) => rdd.glom().flatMap((pairs) => pairs), (all) => all],
  repartition: [(rdd, n) => rdd.repartition(n), (all) => all],
  coalesce: [(rdd, n) => rdd.coalesce(n), (all) => all],
  partitionBy: [(rdd, n) => rdd.partitionBy(n), (all) => all],
  sortBy: [(rdd, n) => rdd.sortBy(show, n % 2 === 0, n), (all) => all],
  cache: [(rdd) => rdd.filter(isPair).cache(), (all) => all],
  persist: [(rdd) => rdd.filter(isPair).persist('DISK_ONLY'), (all) => all],
  union: [(rdd, _n, other) => rdd.union(other), (all, other) => [...all, ...other]],
  distinct: [
    (rdd, n) =>
      rdd
        .keys()
        .distinct(n)
        .map((key) => [key, 0]),
    (all) => groups(all).map(([key]) => [key, 0]),
  ],
  reduceByKey: [
    (rdd, n) => rdd.mapValues(() => 1).reduceByKey((a, b) => a + b, n),
    (all) => groups(all).map(([key, values]) => [key, values.length]),
  ],
  aggregateByKey: [
    (rdd, n) =>
      rdd
        .aggregateByKey(
          [],
          (list, value) => (list.push(value), list),
          (a, b) => a.concat(b),
          n,
        )
        .mapValues(asBag),
    (all) => groups(all).map(([key, values]) => [key, asBag(values)]),
  ],
  groupByKey: [
    (rdd, n) => rdd.groupByKey(n).mapValues(asBag),
    (all) => groups(all).map(([key, values]) => [key, asBag(values)]),
  ],
  join: [
    (rdd, n, other) => rdd.join(other, n),
    (all, other) => all.flatMap(([key, value]) => matching(other, key).map((match) => [key, [value, match]])),
  ],
  fullOuterJoin: [
    (rdd, _n, other) => rdd.fullOuterJoin(other),
    (all, other) =>
      groups([...all, ...other]).flatMap(([key]) =>
        orNull(matching(all, key)).flatMap((value) =>
          orNull(matching(other, key)).map((match) => [key, [value, match]]),
        ),
      ),
  ],
  subtractByKey: [
    (rdd, n, other) => rdd.subtractByKey(other, n),
    (all, other) => all.filter(([key]) => matching(other, key).length === 0),
  ],
};

const pairs = fc
  .array(fc.tuple(fc.constantFrom(...KEYS), fc.constantFrom(...VALUES)), { maxLength: 25, size: 'max' })
  .map((all) => all.map(([key, value]) => [key, value]));
const partitions = fc.integer({ min: 1, max: 7 });
const chains = fc.array(fc.tuple(fc.constantFrom(...Object.keys(OPERATORS)), partitions), { maxLength: 5 });

describe.each([undefined, 3])('spilling after %s records', async (threshold) => {
  const sc = await startContext({
    'spark.shuffle.spill.numElementsForceSpillThreshold': threshold,
    'spark.log.level': 'error',
  });
  afterAll(() => sc.stop());

  test('a chain gives what array code gives', async () => {
    const property = fc.asyncProperty(pairs, pairs, partitions, chains, async (first, other, slices, chain) => {
      let [rdd, expected] = [sc.parallelize(first, slices), first];
      for (const [name, n] of chain) {
        rdd = OPERATORS[name][0](rdd, n, sc.parallelize(other, n));
        expected = OPERATORS[name][1](expected, other);
      }
      expect(asBag(await rdd.collect())).toEqual(asBag(expected));
      expect(await rdd.count()).toBe(expected.length);
    });
    await fc.assert(property, { seed: 41, numRuns: 150 });
  });

  test('a sort orders as array code does', async () => {
    const keys = fc.oneof(
      fc.array(fc.double({ noNaN: true }).map((x) => x + 0)),
      fc.array(fc.string()),
      fc.array(fc.integer()),
    );
    const property = fc.asyncProperty(keys, partitions, async (all, n) => {
      const sorted = sc.parallelize(all, 3).sortBy((key) => key, true, n);
      expect(await sorted.collect()).toEqual(all.toSorted((a, b) => Number(a > b) - Number(a < b)));
    });
    await fc.assert(property, { seed: 42, numRuns: 60 });
  });
});
