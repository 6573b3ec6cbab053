import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { executorLocal, HashPartitioner, SparkContext } from 'brazier';
import { contextForTest, startContext, watchLog } from '../files/support.js';
import { watchLinks } from '../support/links.js';
import { startRedis } from '../support/redis.js';

const sc = await startContext({ 'spark.ui.enabled': true, 'spark.ui.port': 0 });
afterAll(() => sc.stop());
const rest = async (path, context = sc) =>
  (await fetch(`${context.uiWebUrl}/api/v1/applications/${context.applicationId}${path}`)).json();
const range = (length) => Array.from({ length }, (_, i) => i);

async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('a co-partitioned join has no shuffle stage', async () => {
  const partitioned = () =>
    sc
      .range(0, 10)
      .keyBy((n) => n % 5)
      .partitionBy(new HashPartitioner(3));
  const [left, right] = [partitioned(), partitioned()];
  await Promise.all([left.count(), right.count()]);
  expect(
    await left
      .mapValues(String)
      .join(right)
      .reduceByKey((first) => first)
      .count(),
  ).toBe(5);
  expect((await rest('/jobs'))[0]).toMatchObject({ numCompletedStages: 1, numCompletedTasks: 3 });
});

test('a lineage 10,000 deep runs, and thirty rounds of zipping an RDD with itself plan', async () => {
  let deep = sc.range(0, 3, 1, 1);
  for (let i = 0; i < 10_000; i++) deep = i % 2 ? deep.map((n) => n + 1) : deep.filter((n) => n >= 0);
  expect(await deep.collect()).toEqual([5000, 5001, 5002]);
  let zipped = sc.range(0, 2, 1, 2);
  for (let i = 0; i < 30; i++)
    zipped = zipped
      .zip(zipped)
      .map(([a, b]) => a + b)
      .cache();
  expect(await zipped.collect()).toEqual([0, 2 ** 30]);
});

test('a 100 MB broadcast crosses the wire once for each executor, where a key hashes the same', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const links = watchLinks();
  const cluster = await contextForTest({ 'spark.redis.url': redis.url }, 'local-cluster[2,2,1024]');
  const pids = () =>
    cluster
      .range(0, 8, 1, 8)
      .map(() => process.pid)
      .distinct()
      .count();
  await vi.waitFor(async () => expect(await pids()).toBe(2), 60_000);
  const table = cluster.broadcast(new Uint8Array(100e6).fill(1));
  for (let job = 0; job < 2; job++)
    expect(
      await cluster
        .range(0, 16, 1, 16)
        .map((i) => table.value[i])
        .sum(),
    ).toBe(16);
  expect(links().map(({ bytesWritten }) => Math.round(bytesWritten / 100e6))).toEqual([1, 1]);

  const keys = ['é', 0.5, NaN, null, 1n, [1, 'a'], { a: new Date(0) }];
  const counts = cluster
    .range(0, 8, 1, 8)
    .flatMap(() => keys.map((key) => [key, 1]))
    .reduceByKey((a, b) => a + b);
  expect(await counts.values().collect()).toEqual(keys.map(() => 8));
});

describe('mapAsync', () => {
  test('keeps order and its concurrency, and retries', async () => {
    const waiting = [];
    let refused = false;
    const url = await serve((request, response) => {
      if (request.url === '/4' && !refused) return void ((refused = true), response.destroy());
      // Answers only when three wait, and the last first.
      if (waiting.push(() => response.end(request.url.slice(1))) === 3)
        waiting
          .splice(0)
          .reverse()
          .forEach((answer) => answer());
    });
    const ask = async (n, { signal }) => Number(await (await fetch(`${url}/${n}`, { signal })).text());
    expect(await sc.range(0, 9, 1, 1).mapAsync(ask, { concurrency: 3, retries: 1 }).collect()).toEqual(range(9));
  });

  test('holds its rate across tasks', async () => {
    const began = Date.now();
    const times = await sc
      .range(0, 12, 1, 4)
      .mapAsync(async () => Date.now(), { ratePerSecond: 20, concurrency: 4 })
      .collect();
    expect(Math.max(...times) - began).toBeGreaterThan(500);
  });

  test('gives up after timeoutMs', async () => {
    watchLog();
    const never = sc.range(0, 1, 1, 1).mapAsync(() => new Promise(() => {}), { timeoutMs: 10 });
    await expect(never.count()).rejects.toThrow(/mapAsync took over 10 ms/);
  });

  test.each(['map', 'filter'])('is named when %s gets a promise', async (operator) => {
    const numbers = sc.range(0, 1);
    await expect(async () => numbers[operator]((n) => Promise.resolve(n)).count()).rejects.toThrow(/mapAsync/);
  });
});

test('executorLocal is made once in each slot, and closed at the end', async () => {
  const calls = [];
  const url = await serve((request, response) => response.end(String(calls.push(request.url))));
  const own = await SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } });
  const client = executorLocal(
    async () => (await fetch(`${url}/open`)).text(),
    () => fetch(`${url}/close`),
  );
  expect(
    await own
      .range(0, 3, 1, 3)
      .mapAsync(() => client.value)
      .collect(),
  ).toEqual(['1', '1', '1']);
  await own[Symbol.asyncDispose]();
  expect(calls).toEqual(['/open', '/close']);
});

test('a join of keys of different types warns', async () => {
  const log = watchLog();
  expect(
    await sc
      .parallelize([['7', 1]])
      .join(sc.parallelize([[7, 2]]))
      .count(),
  ).toBe(0);
  expect(log()).toMatch(/string.*number|number.*string/);
});

test('samples follow their seed', async () => {
  const numbers = sc.range(0, 10_000, 1, 4);
  expect(await numbers.sample(false, 0.1, 5).collect()).toEqual(await numbers.sample(false, 0.1, 5).collect());
  expect(Math.abs((await numbers.sample(true, 0.5, 1).count()) - 5000)).toBeLessThan(300);
  expect(new Set(await numbers.takeSample(false, 50, 3)).size).toBe(50);
  const parts = await Promise.all(numbers.randomSplit([1, 3], 9).map((part) => part.collect()));
  expect(parts.flat().sort((a, b) => a - b)).toEqual(range(10_000));
  expect(
    await numbers
      .keyBy((n) => n % 2)
      .sampleByKeyExact(false, { 0: 0.1, 1: 0.2 }, 1)
      .countByKey(),
  ).toEqual(
    new Map([
      [0, 500],
      [1, 1000],
    ]),
  );
  expect(Math.abs((await numbers.countApproxDistinct(0.01)) - 10_000)).toBeLessThan(300);
});

describe('several jobs at once', () => {
  const spin = () => {
    for (;;);
  };
  const running = (count) =>
    vi.waitFor(async () => expect((await rest('/jobs?status=running'))[0]?.numActiveTasks).toBe(count), 30_000);

  test('cancelling by group or signal frees slots from an endless loop', async () => {
    const grouped = sc.withJobOptions({ group: 'loops' }, () => sc.range(0, 2, 1, 2).foreach(spin));
    await running(2);
    sc.cancelJobGroup('loops');
    await expect(grouped).rejects.toThrow(/cancel/i);
    const controller = new AbortController();
    const signalled = sc.withJobOptions({ signal: controller.signal }, () => sc.range(0, 2, 1, 2).foreach(spin));
    await running(2);
    controller.abort();
    await expect(signalled).rejects.toThrow(/cancel|abort/i);
    expect(await sc.range(0, 4).count()).toBe(4);
  });

  test.each([
    ['FIFO', 'aaaaaabb'],
    ['FAIR', 'aabbaaaa'],
  ])('%s order', async (mode, order) => {
    const pools = JSON.stringify({ b: { minShare: 1 } });
    const one = await contextForTest({ 'spark.scheduler.mode': mode, 'spark.scheduler.pools': pools }, 'local[1]');
    const seen = [];
    let second;
    // Shorter tasks would be queued on the executor before their turn.
    const report = (pool) => Promise.all([fetch(`${url}/${pool}`), new Promise((resolve) => setTimeout(resolve, 40))]);
    const job = (pool, tasks) =>
      one.withJobOptions({ pool }, () => one.range(0, tasks, 1, tasks).foreach(() => report(pool)));
    const url = await serve(async (request, response) => {
      if (seen.push(request.url.slice(1)) === 2) {
        second = job('b', 2);
        await one.emptyRDD().count();
      }
      response.end();
    });
    await job('a', 6);
    await second;
    expect(seen.join('')).toBe(order);
  });
});
