import { afterAll, beforeAll, expect, test } from 'vitest';
import { flattenUnions } from '../../runtime/driver/scheduler/flatten-unions.js';
import { TaskResultWriter } from '../../runtime/shared/plan/task-result.js';
import { contextForTest, startContext } from '../files/support.js';
import { linesOf, start } from '../support/command.js';

let sc;
beforeAll(async () => {
  sc = await startContext({ 'spark.log.level': 'off' });
});
afterAll(() => sc.stop());

const failure = (code, text) => ({ code, message: expect.stringContaining(text) });

test('a result with too many records for an array is refused, and the context goes on', async () => {
  const tooLarge = failure('RESULT_TOO_LARGE', 'too many for an array');
  await expect(sc.range(0, 140e6).collect()).rejects.toMatchObject(tooLarge);
  await expect(
    sc
      .range(0, 140e6)
      .map((n) => n)
      .collect(),
  ).rejects.toMatchObject(tooLarge);
  await expect(sc.range(0, 140e6, 1, 1).toLocalIterator().next()).rejects.toMatchObject(tooLarge);
  await expect(sc.range(3).takeSample(true, 140e6)).rejects.toMatchObject(failure('INVALID_ARGUMENT', 'at most'));
  expect(() => new TaskResultWriter().add(new Array(140e6))).toThrow('too many for an array');
  expect(await sc.range(0, 140e6).take(2)).toEqual([0, 1]);
});

test('a partition that is too large for glom fails its job, and not the process', async () => {
  const small = await contextForTest({ 'spark.executor.memory': '450m', 'spark.log.level': 'off' }, 'local[1]');
  const gathering = small.range(0, 140e6).glom().count();
  await expect(gathering).rejects.toMatchObject(failure('RESULT_TOO_LARGE', 'too large to gather'));
});

test("a result that would fill the driver's heap is refused, and one that fits is not", async () => {
  const program = `
    import { SparkContext } from 'brazier';
    const sc = await SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } });
    const outcomeOf = (action) => action.then((result) => result.length ?? result.size, (error) => error.code);
    console.log('objects', await outcomeOf(sc.range(1e6).map((i) => ({ a: [i], b: { i } })).collect()));
    console.log('numbers', await outcomeOf(sc.range(10e6).collect()));
    console.log('one record', await outcomeOf(sc.range(10e6).glom().collect()));
    console.log('map', await outcomeOf(sc.range(480_000).map((i) => [i, i]).collectAsMap()));
    console.log('fitting', await outcomeOf(sc.range(300_000).map((i) => ({ i })).collect()));
    await sc.stop();`;
  const { ended } = start(process.execPath, ['--max-old-space-size=64', '--input-type=module', '-e', program]);
  expect(await linesOf(ended)).toEqual([
    'objects RESULT_TOO_LARGE',
    'numbers RESULT_TOO_LARGE',
    'one record RESULT_TOO_LARGE',
    'map RESULT_TOO_LARGE',
    'fitting 300000',
  ]);
});

test('a shuffle whose map statuses cannot fit is refused before any task runs', async () => {
  const calls = sc.longAccumulator();
  const pairs = sc.range(0, 100_000, 1, 100_000).keyBy(() => calls.add(1));
  for (const shuffled of [pairs.groupByKey(), pairs.repartition(100_000), pairs.sortByKey(), pairs.join(pairs)]) {
    await expect(shuffled.count()).rejects.toMatchObject(
      failure('SHUFFLE_TOO_LARGE', '100,000 partitions into 100,000'),
    );
  }
  expect(calls.value).toBe(0);
});

test.each([
  ['an object', (key = {}) => Object.assign(key, { self: key })],
  ['an array', (key = []) => Object.assign(key, [key])],
  ['a Set', (key = new Set()) => key.add(key).add(new Set([key, 1]))],
])('a key that is %s with a cycle is refused', async (_name, cyclicKey) => {
  const pairs = sc.range(4).keyBy(() => cyclicKey());
  const refusal = failure('INVALID_KEY', 'cyclic');
  await expect(pairs.reduceByKey((a, b) => a + b).count()).rejects.toMatchObject(refusal);
  await expect(pairs.join(pairs).count()).rejects.toMatchObject(refusal);
  await expect(pairs.sortByKey().count()).rejects.toMatchObject(refusal);
  await expect(pairs.collectAsMap()).rejects.toMatchObject(refusal);
});

test('a chain of unions is one union to its tasks, and keeps its order', async () => {
  const parts = Array.from({ length: 200 }, (_, i) => sc.parallelize([i], 1));
  const chain = parts.reduce((all, part) => all.union(part));
  expect(await chain.collect()).toEqual([...parts.keys()]);
  const stage = flattenUnions(await chain.recipe.resolve());
  expect(stage.size).toBe(parts.length + 1);
});

test('a chain of unions keeps a shared partitioner, and reads an inner union from its cache', async () => {
  const part = (n) => sc.parallelize([[n, n]]).partitionBy(2);
  const partitioned = part(0)
    .union(part(1))
    .union(part(2).union(part(3)));
  expect(await partitioned.keys().glom().collect()).toEqual([
    [0, 2],
    [1, 3],
  ]);

  const draws = sc.range(2).map(Math.random);
  const inner = draws.union(draws);
  const outer = sc.range(1).union(inner).union(sc.range(1));
  await outer.count();
  const cached = await inner.cache().collect();
  expect(await outer.collect()).toEqual([0, ...cached, 0]);
});
