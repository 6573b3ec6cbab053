// Redis loses all its keys, as in a restart, and jobs that read a checkpoint go on.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SparkContext } from 'brazier';
import { folderOf } from '../support/command.js';
import { ask } from '../support/redis-cluster.js';
import { startRedis } from '../support/redis.js';

let redis, sc;

beforeAll(async () => {
  redis = await startRedis();
  sc = await SparkContext.create({
    master: 'local[1]',
    conf: { 'spark.redis.url': redis.url, 'spark.log.level': 'off' },
  });
});

afterAll(async () => {
  await sc.stop();
  await redis.stop();
});

const loseEverything = () => ask(redis, 'flushall');
const sumsByRemainder = () =>
  sc
    .range(0, 100, 1, 4)
    .map((n) => [n % 3, n])
    .reduceByKey((a, b) => a + b);

/** Returns a function for a task, which empties Redis the first time that it is called. */
function lossInTask() {
  const { port } = redis;
  const marker = `${folderOf()}/done`;
  return () => {
    const { existsSync, writeFileSync } = process.getBuiltinModule('node:fs');
    if (existsSync(marker)) return;
    writeFileSync(marker, '');
    process.getBuiltinModule('node:child_process').execFileSync('redis-cli', ['-p', String(port), 'flushall']);
  };
}

test('a chain of checkpoints with shuffles is computed again, once for two jobs and after each loss', async () => {
  const computed = sc.longAccumulator();
  const sums = sumsByRemainder().checkpoint({ name: 'sums' });
  const doubled = sums
    .values()
    .map((sum) => {
      computed.add(1);
      return sum * 2;
    })
    .checkpoint();
  expect(await doubled.sum()).toBe(9900);
  await loseEverything();
  expect(await Promise.all([doubled.sum(), doubled.count()])).toEqual([9900, 3]);
  expect(computed.value).toBe(6);
  await loseEverything();
  expect(await sums.join(sums).count()).toBe(3);
  expect(await doubled.sum()).toBe(9900);
});

test('after a loss in the middle of an action, each partition counts once', async () => {
  const numbers = sc.range(0, 8, 1, 4).checkpoint();
  await numbers.count();
  const seen = sc.longAccumulator();
  const lose = lossInTask();
  await numbers.foreach((n) => {
    if (n === 3) lose();
    seen.add(1);
  });
  expect(seen.value).toBe(8);
});

test('a loss while a named checkpoint is written takes its lock too, and the write goes on', async () => {
  const lose = lossInTask();
  const numbers = sc.range(0, 8, 1, 4).map((n) => {
    if (n === 5) lose();
    return n;
  });
  expect(await numbers.checkpoint({ name: 'interrupted' }).sum()).toBe(28);
});

test('where order has mattered, a checkpoint is replaced only by the very same records', async () => {
  const same = sumsByRemainder().checkpoint().zipWithIndex();
  const other = sumsByRemainder()
    .mapValues(() => Math.random())
    .checkpoint()
    .zipWithIndex();
  const before = await same.collect();
  await other.collect();
  await loseEverything();
  expect(await same.collect()).toEqual(before);
  for (let tries = 0; tries < 2; tries++)
    await expect(other.collect()).rejects.toMatchObject({ code: 'CHECKPOINT_LOST' });
});

test('the lineage behind more than ten checkpoints in a row is not kept', async () => {
  const rounds = [sc.range(0, 2, 1, 1)];
  for (let round = 1; round <= 11; round++)
    rounds.push(
      rounds
        .at(-1)
        .map((n) => n + 1)
        .checkpoint(),
    );
  await rounds[11].count();
  await loseEverything();
  expect(await rounds[10].collect()).toEqual([10, 11]);
  await expect(rounds[11].collect()).rejects.toMatchObject({ code: 'CHECKPOINT_LOST' });
});
