// The operators and corners that Spark's recorded cases leave out.
import { afterAll, expect, test } from 'vitest';
import { RangePartitioner, SparkContext, TaskContext } from 'brazier';
import { contextForTest, startContext } from '../files/support.js';

const sc = await startContext({ 'spark.log.level': 'off' });
afterAll(() => sc.stop());

const LETTERS = [...'abcdefghijklmnop'];
const pairs = (...keys) =>
  sc.parallelize(
    keys.map((key, place) => [key, place]),
    2,
  );
const keysByPartition = (rdd) => rdd.keys().glom().collect();

test('a partition carries on after its first record is taken', async () => {
  const withoutHeader = (rows) => {
    const [header] = rows;
    return [...rows].map((row) => header + row);
  };
  expect(await sc.parallelize(['h', 'a', 'b'], 1).mapPartitions(withoutHeader).collect()).toEqual(['ha', 'hb']);
});

test.each([
  ['take', (rdd) => rdd.take(2)],
  ['a reader that stops', (rdd) => rdd.mapPartitions(([first, second]) => [first, second]).collect()],
])("%s closes flatMap's generator", async (_, firstTwo) => {
  const closings = sc.longAccumulator();
  const endless = sc.parallelize([1, 2], 1).flatMap(function* (n) {
    try {
      for (;;) yield n;
    } finally {
      closings.add(1);
    }
  });
  expect([await firstTwo(endless), closings.value]).toEqual([[1, 1], 1]);
});

test.each([1, 2, 4])('a tree of depth %i merges in the order of the partitions', async (depth) => {
  expect(await sc.parallelize(LETTERS, 16).treeReduce((a, b) => a + b, depth)).toBe(LETTERS.join(''));
});

test('cogroup takes three sides', async () => {
  const groups = pairs('a', 'a').cogroup(pairs('b', 'a'), pairs('b'));
  expect(await groups.mapValues((sides) => sides.map((side) => [...side])).collectAsMap()).toEqual(
    new Map([
      ['a', [[0, 1], [1], []]],
      ['b', [[], [0], [0]]],
    ]),
  );
});

test('the zips pair what Spark pairs', async () => {
  const letters = sc.parallelize(['a', 'b', 'c', 'd'], 2);
  expect(await letters.zipWithUniqueId().values().collect()).toEqual([0, 2, 1, 3]);
  const zipped = letters.zipPartitions(sc.range(0, 6, 1, 2), (left, right) => [[...left, ...right].join('')]);
  expect(await zipped.collect()).toEqual(['ab012', 'cd345']);
});

test('zipWithIndex fails rather than repeat an index when a partition changes', async () => {
  const [{ stageId }] = await sc.runJob(sc.range(0, 1, 1, 1), () => ({ stageId: TaskContext.get().stageId() }));
  const growing = sc.range(0, 2, 1, 2).flatMap((n) => Array(TaskContext.get().stageId() - stageId).fill(n));
  await expect(growing.zipWithIndex().collect()).rejects.toThrow(/counted 1 records in a partition that now has 2/);
});

test('stats, batch, sampleByKey and toLocalIterator', async () => {
  const numbers = sc.parallelize([2, 4, 4, 4, 5, 5, 7, 9], 2);
  expect(await numbers.stats()).toMatchObject({ count: 8, mean: 5, stdev: 2, min: 2, max: 9 });
  expect(await numbers.batch(3).collect()).toEqual([[2, 4, 4], [4], [5, 5, 7], [9]]);
  const fractions = new Map([
    ['a', 1],
    ['b', 0],
  ]);
  expect(await pairs('a', 'b', 'a').sampleByKey(false, fractions, 1).values().collect()).toEqual([0, 2]);
  const iterated = [];
  for await (const letter of sc.parallelize(LETTERS, 5).toLocalIterator()) iterated.push(letter);
  expect(iterated).toEqual(LETTERS);
});

test("a range partitioner and a user's own place each key", async () => {
  const all = pairs(...LETTERS);
  const ranged = all.partitionBy(new RangePartitioner(2, all));
  expect(await keysByPartition(ranged)).toEqual([LETTERS.slice(0, 8), LETTERS.slice(8)]);
  expect(await ranged.filterByRange('g', 'j').keys().collect()).toEqual([...'ghij']);
  const vowelsFirst = { numPartitions: 2, getPartition: (key) => ('aeiou'.includes(key) ? 0 : 1) };
  expect((await keysByPartition(all.partitionBy(vowelsFirst)))[0]).toEqual([...'aeio']);
});

test('each kind of accumulator adds up', async () => {
  const [halves, seen] = [sc.doubleAccumulator(), sc.collectionAccumulator()];
  const largest = sc.accumulator(0, { add: Math.max, merge: Math.max });
  await sc.range(0, 4, 1, 2).foreach((n) => [halves.add(n / 2), seen.add(n), largest.add(n)]);
  expect([halves.value, seen.value.toSorted(), largest.value]).toEqual([3, [0, 1, 2, 3], 3]);
});

test('a group that is on disk equals the array that it becomes', async () => {
  const spilling = await contextForTest({ 'spark.shuffle.spill.numElementsForceSpillThreshold': 11 });
  const groups = spilling.range(0, 400, 1, 2).groupBy((n) => n % 8, 2);
  const sent = spilling.parallelize(await groups.collect());
  expect([await groups.subtract(sent).count(), await groups.union(sent).distinct().count()]).toEqual([0, 8]);
});

test('pipe writes objects as JSON, with nothing dropped', async () => {
  const lines = await sc
    .parallelize([new Map([['a', 1]]), ['k', 1n]], 1)
    .pipe('cat')
    .collect();
  expect(lines).toEqual(['{"a":1}', '["k",1]']);
});

test('a local checkpoint shows its storage level', async () => {
  const numbers = sc.range(0, 3).localCheckpoint();
  await numbers.count();
  expect(numbers.getStorageLevel()).toBe('MEMORY_AND_DISK');
});

test('what would silently lose records or order is refused', async () => {
  const ofNothing = await sc.emptyRDD().reduceByKey(Math.max).getPartitioner();
  expect(() => pairs('a').partitionBy(ofNothing)).toThrow(/partitions/);
  const byValue = (a, b) => a - b;
  expect(() => sc.range(0, 3).sortBy(byValue)).toThrow(/not a comparator/);
  await expect(SparkContext.create('local[2]')).rejects.toThrow(/must be an object/);
  for (const interval of ['0s', '30d']) {
    await expect(startContext({ 'spark.cleaner.periodicGC.interval': interval })).rejects.toThrow(/from 1ms to 24d/);
  }
});

test('a reduction over many keys takes the values of each key in order, numbers and others alike', async () => {
  const pairOf = (n) => [n % 2 ? `k${n % 9001}` : n % 9001, n % 700 === 0 ? `(${n})` : n];
  const expected = new Map();
  for (let n = 0; n < 60_000; n++) {
    const [key, value] = pairOf(n);
    expected.set(key, expected.has(key) ? `${expected.get(key)} ${value}` : value);
  }
  const pairs = sc.range(0, 60_000, 1, 1).map(pairOf);
  expect(new Map(await pairs.reduceByKey((a, b) => `${a} ${b}`, 2).collect())).toEqual(expected);
});
