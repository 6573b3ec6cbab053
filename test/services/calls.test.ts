import { afterAll, describe, expect, test } from 'vitest';
import { waitBeforeRetry } from '../../dist/runtime/shared/async-calls/retry-wait.js';
import { contextForTest, scratch, startContext, watchLog } from '../files/support.js';
import { clientOf, doubled, range, retryIf, sorted, startService } from './support.js';

const { fresh } = scratch();
const sc = await startContext({ 'spark.checkpoint.dir': fresh(), 'spark.task.maxFailures': 4 });
afterAll(() => sc.stop());

describe('mapBatchesAsync', () => {
  test('gives one result for each record, in their order, from batches of the given size', async () => {
    const service = await startService(doubled);
    const results = await sc.range(0, 10, 1, 1).mapBatchesAsync(clientOf(service), { batchSize: 4 }).collect();
    expect(results).toEqual(range(10).map((n) => n * 2));
    expect(sorted(service.requests.map((batch) => batch.length))).toEqual([2, 4, 4]);
  });

  test.each([
    ['too few results', [1], /gave 1 result for a batch of 3/],
    ['no array', 'abc', /gave no array for a batch of 3/],
  ])('fails at once for %s', async (_what, body, message) => {
    const service = await startService(() => ({ body }));
    const results = sc.range(0, 3, 1, 1).mapBatchesAsync(clientOf(service), { retries: 3 });
    await expect(results.count()).rejects.toThrow(message);
    expect(service.requests).toHaveLength(1);
  });

  test('awaits an array of promises as part of the call', async () => {
    const doubleEach = (batch) =>
      batch.map(async (n) => {
        if (n === 2) throw new Error('bad');
        return n * 2;
      });
    const options = { retryIf: () => false, onError: (error) => error.message };
    const results = sc.range(0, 4, 1, 1).mapBatchesAsync(doubleEach, options);
    expect(await results.map((result) => JSON.stringify(result)).collect()).toEqual(['0', '2', '"bad"', '6']);
  });

  test('a checkpoint after distinct resumes, and one after batch warns on its first run that it cannot', async () => {
    const conf = { 'spark.checkpoint.dir': fresh(), 'spark.task.maxFailures': 1 };
    let isDown = true;
    const service = await startService((batch) => (isDown && batch.includes(1) ? { status: 503 } : doubled(batch)));
    const call = clientOf(service);
    const run = async () => {
      const context = await contextForTest(conf, 'local[1]');
      const results = context.range(0, 8, 1, 2).distinct().mapBatchesAsync(call).checkpoint({ name: 'doubled' });
      return results.collect().finally(() => context.stop());
    };
    const logged = watchLog();
    await expect(run()).rejects.toThrow(/HTTP 503/);
    isDown = false;
    service.requests.length = 0;
    expect(sorted(await run())).toEqual(range(8).map((n) => n * 2));
    expect(sorted(service.requests.flat())).toEqual([1, 3, 5, 7]);
    expect(logged()).not.toContain('cannot resume');

    await sc.range(0, 8, 1, 2).distinct().batch(4).mapAsync(call).checkpoint({ name: 'batched' }).count();
    expect(logged()).toMatch(/checkpoint "batched" cannot resume .*mapBatchesAsync/);
  });
});

describe('errors', () => {
  const rejecting = (bad) => (input) =>
    [input].flat().some((n) => bad.includes(n)) ? { status: 400 } : { body: input };
  const onError = (error, n) => `${n}: ${error.message}`;

  test('one that retryIf rejects is retried neither as a call nor as a task', async () => {
    const service = await startService(rejecting([199]));
    const results = sc.range(0, 200, 1, 1).mapAsync(clientOf(service), { retries: 3, retryIf });
    await expect(results.count()).rejects.toThrow(/retryIf says not to try again: HTTP 400/);
    expect(service.requests.filter((n) => n === 199)).toEqual([199]);
    expect(new Set(service.requests).size).toBe(service.requests.length);
  });

  test('onError gives the result of a bad record', async () => {
    const results = sc.range(0, 3, 1, 1).mapAsync(clientOf(await startService(rejecting([1]))), { retryIf, onError });
    expect(await results.collect()).toEqual([0, '1: HTTP 400', 2]);
  });

  test('a result that cannot be sent gets advice that fits data', async () => {
    const results = sc.range(0, 1, 1, 1).mapAsync(async () => ({ headers: new Headers() }));
    await expect(results.collect()).rejects.toThrow(/record\.headers is a Headers, .* Keep only what you need of it/);
  });

  test('the warning of a retried task shows a message of several lines', async () => {
    const logged = watchLog();
    const results = sc.range(0, 1, 1, 1).mapAsync(() => Promise.reject(new Error('[\n  Invalid input\n]')));
    await expect(results.count()).rejects.toThrow(/Invalid input/);
    expect(logged()).toContain('is being retried: Error: [ Invalid input ]');
  });

  test('a rejected batch is narrowed to its bad records', async () => {
    const service = await startService(rejecting([5, 6]));
    const results = sc.range(0, 16, 1, 1).mapBatchesAsync(clientOf(service), { retries: 2, retryIf, onError });
    expect(await results.collect()).toEqual(range(16).map((n) => (n === 5 || n === 6 ? `${n}: HTTP 400` : n)));
    expect(service.requests.map((batch) => batch.length)).toEqual([16, 8, 4, 4, 2, 1, 1, 2, 1, 1, 8]);
  });

  test('an outage fails the task in spite of onError, and its batch is not narrowed', async () => {
    const service = await startService(() => ({ status: 503 }));
    const results = sc.range(0, 4, 1, 1).mapBatchesAsync(clientOf(service), { retryIf, onError });
    await expect(results.count()).rejects.toThrow(/HTTP 503/);
    const oneRequestForEachTaskAttempt = range(4).map(() => [0, 1, 2, 3]);
    expect(service.requests).toEqual(oneRequestForEachTaskAttempt);
  });

  test('a retry waits as long as Retry-After asks', async () => {
    const times = [];
    const service = await startService(() => {
      times.push(performance.now());
      return times.length === 1 ? { status: 429, headers: { 'Retry-After': '1' } } : { body: 'done' };
    });
    expect(await sc.range(0, 1, 1, 1).mapAsync(clientOf(service), { retries: 1 }).collect()).toEqual(['done']);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
  });

  const NOW = Date.parse('2030-01-01T00:00:00Z');
  test.each([
    ['the shortest first wait', new Error(), 0, 0, 50],
    ['the longest first wait', new Error(), 0, 1, 100],
    ['a wait that has doubled three times', 'no error object', 3, 1, 800],
    ['the longest backoff', undefined, 30, 1, 10_000],
    ['seconds in Headers', { headers: new Headers({ 'retry-after': '20' }) }, 0, 0, 20_050],
    [
      "a date in a response's plain headers",
      { response: { headers: { 'Retry-After': 'Tue, 01 Jan 2030 00:01:00 GMT' } } },
      0,
      1,
      60_100,
    ],
    ['the headers of a cause', { cause: { $response: { headers: { 'retry-after': 2 } } } }, 0, 0, 2050],
    ['a date that has passed', { headers: { 'retry-after': 'Mon, 01 Jan 2029 00:00:00 GMT' } }, 0, 0, 50],
    ['a header that means nothing', { headers: { 'retry-after': 'soon' } }, 0, 0, 50],
  ])('the wait before a retry: %s', (_case, error, retry, random, milliseconds) => {
    expect(waitBeforeRetry(error, retry, NOW, random)).toBe(milliseconds);
  });

  test.each([
    [{ onError }, /onError needs retryIf/],
    [{ retryIf: true }, /retryIf must be a function/],
    [{ batchSize: 0 }, /batchSize must be a whole number, at least 1/],
    [{ memo: { name: '', key: String } }, /memo's name must be/],
    [{ memo: { name: 'm' } }, /memo's key must be a function/],
    [{ memo: { name: 'm', key: String, version: {} } }, /memo's version must be a string or a number/],
    [{ memo: { name: 'm', key: String, ttl: 1 } }, /memo has no option ttl/],
  ])('the options %o are refused', (options, message) => {
    expect(() => sc.range(1).mapBatchesAsync((batch) => batch, options)).toThrow(message);
  });
});

test('the log and the UI show calls, retries, failures and memo hits', async () => {
  const conf = {
    'spark.checkpoint.dir': fresh(),
    'spark.log.level': 'info',
    'spark.ui.enabled': true,
    'spark.ui.port': 0,
  };
  const logged = watchLog();
  const context = await contextForTest(conf, 'local[1]');
  const statuses = { 3: [503, 200], 4: [400] };
  const service = await startService((n) => ({ status: statuses[n]?.shift() ?? 200, body: n }));
  const options = { retries: 1, retryIf, onError: () => -1, memo: { name: 'shown', key: (n) => n } };
  for (const count of [3, 5]) await context.range(0, count, 1, 1).mapAsync(clientOf(service), options).count();

  const summary =
    'made 3 calls, of which 2 failed and 1 was a retry, and had 3 memo hits. onError gave the result of 1 record.';
  expect(logged()).toContain(summary);
  const page = await (await fetch(`${context.uiWebUrl}/stages/3/0`)).text();
  const text = page.replace(/(<[^>]*>|\s)+/g, ' ');
  expect(text).toContain('Calls 3 Retries 1 Failed calls 2 Given to onError 1 Memo hits 3');
});
