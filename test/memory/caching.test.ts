import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SparkContext, StorageLevel } from 'brazier';
import { startRedis } from '../support/redis.js';

/** Computing a partition again gives other records, which shows whether it came from the cache. */
const randomNumbers = (sc, count, partitions) => sc.range(0, count, 1, partitions).map(() => Math.random());
const givesSameSumTwice = async (rdd) => (await rdd.sum()) === (await rdd.sum());

describe('with room for about 2 MB', () => {
  let sc;
  beforeAll(async () => {
    const conf = {
      'spark.ui.enabled': false,
      'spark.executor.memory': '500m',
      'spark.memory.fraction': 0.01,
      'spark.memory.offHeap.enabled': true,
      'spark.memory.offHeap.size': '1m',
    };
    sc = await SparkContext.create({ master: 'local[1]', conf });
  });
  afterAll(() => sc.stop());

  const levels = Object.keys(StorageLevel).filter((level) => level !== 'NONE');

  test.each(levels)('%s keeps what fits until it is unpersisted', async (level) => {
    const numbers = randomNumbers(sc, 3, 5).persist(level);
    const first = await numbers.collect();
    expect(await numbers.collect()).toEqual(first);
    await numbers.unpersist();
    expect(await numbers.collect()).not.toEqual(first);
  });

  test.each(levels)('%s computes a partition that is too large for memory', async (level) => {
    const numbers = randomNumbers(sc, 600_000, 1).persist(level);
    expect(await numbers.count()).toBe(600_000);
    expect(await givesSameSumTwice(numbers)).toBe(!level.startsWith('MEMORY_ONLY'));
    await numbers.unpersist();
  });

  test('a newer RDD evicts an older one', async () => {
    const [older, newer] = [randomNumbers(sc, 200_000, 1).cache(), randomNumbers(sc, 200_000, 1).cache()];
    const before = await older.sum();
    expect(await older.sum()).toBe(before);
    expect(await givesSameSumTwice(newer)).toBe(true);
    expect(await older.sum()).not.toBe(before);
  });

  test('changing a record does not change the cache', async () => {
    const lists = sc.parallelize([[1], [2]], 1).cache();
    await lists.foreach((list) => void list.push(0));
    expect(await lists.collect()).toEqual([[1], [2]]);
  });
});

test.each(['MEMORY_ONLY', 'DISK_ONLY'])('a task fetches %s blocks from the other executor', async (level) => {
  const redis = await startRedis();
  const conf = { 'spark.ui.enabled': false, 'spark.redis.url': redis.url };
  const sc = await SparkContext.create({ master: 'local-cluster[2,1,512]', conf });
  try {
    const records = randomNumbers(sc, 400_000, 2)
      .map((number) => [process.pid, number])
      .persist(level);
    const holders = () => records.keys().distinct().count();
    // The blocks are cached again until each executor holds one.
    while ((await holders()) < 2) await records.unpersist().persist(level);
    const sums = (rdd) => rdd.reduceByKey((a, b) => a + b, 1).collectAsMap();
    expect(await sums(records.coalesce(1))).toEqual(await sums(records));
  } finally {
    await sc.stop();
    await redis.stop();
  }
});
