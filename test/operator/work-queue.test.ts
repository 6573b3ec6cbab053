import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WorkQueue } from '../../operator/work-queue.js';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** Gives the times at which work has started. */
function queueOf(work) {
  const starts = [];
  const queue = new WorkQueue(
    () => work(starts.push(Date.now())),
    () => {},
  );
  queue.start();
  return { queue, starts };
}

test('changes during the work on a key bring one more run, after it', async () => {
  const { queue, starts } = queueOf(() => new Promise((resolve) => setTimeout(resolve, 1000)));
  for (let change = 0; change < 5; change++) {
    queue.add('a');
    await vi.advanceTimersByTimeAsync(100);
  }
  await vi.advanceTimersByTimeAsync(10_000);
  expect(starts).toEqual([0, 1000]);
});

test('a key that fails backs off, and one that asks for a time comes again then', async () => {
  const { queue, starts } = queueOf(async (run) => (run <= 3 ? JSON.parse('no') : run === 4 ? 5000 : undefined));
  queue.add('a');
  await vi.advanceTimersByTimeAsync(60_000);
  expect(starts).toEqual([0, 50, 150, 350, 5000]);
});

test('no more than 500 keys start in a second', async () => {
  const { queue, starts } = queueOf(async () => undefined);
  for (let key = 0; key < 2000; key++) queue.add(String(key));
  await vi.advanceTimersByTimeAsync(999);
  expect([starts.length, queue.depth]).toEqual([500, 1500]);
});
