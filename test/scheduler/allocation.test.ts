import { expect, test } from 'vitest';
import { allocate, firstAllocation } from '../../dist/runtime/driver/scheduler/allocation.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';

const SETTINGS = parseSettings({});
const LIMITS = { min: 0, max: 10, initial: 0, cores: 2 };

const idle = (executorId, idleSince, holds = '') => ({
  executorId,
  idleSince,
  hasCachedBlocks: () => holds === 'cache',
  hasOverflowBlocks: () => holds === 'overflow',
});

function releasedOf(executors, { limits = LIMITS, settings = SETTINGS } = {}) {
  const load = { waitingTasks: 0, launchedTasks: 0, executors };
  return allocate(firstAllocation(limits), load, limits, settings, 100_000).release;
}

test.each([
  [100, [1, 3, 7, 10, 10]],
  [9, [1, 3, 5, 5, 5]],
])('a backlog of %i tasks doubles each request, up to what it needs and the maximum', (waitingTasks, targets) => {
  const load = { waitingTasks, launchedTasks: 0, executors: [] };
  let allocation = firstAllocation(LIMITS);
  const targetsBySecond = [];
  for (let second = 0; second < 5; second++) {
    allocation = allocate(allocation, load, LIMITS, SETTINGS, second * 1000);
    targetsBySecond.push(allocation.target);
  }
  expect(targetsBySecond).toEqual(targets);
});

test('an executor goes once it has long been idle, unless it holds blocks', () => {
  const executors = [
    idle('old', 0),
    idle('recent', 90_000),
    idle('cache', 0, 'cache'),
    idle('overflow', 0, 'overflow'),
  ];
  expect(releasedOf(executors)).toEqual(['old']);
  const settings = parseSettings({ 'spark.dynamicAllocation.cachedExecutorIdleTimeout': '70s' });
  expect(releasedOf(executors, { settings })).toEqual(['old', 'cache']);
});

test('the minimum stays', () => {
  expect(releasedOf([idle('a', 0), idle('b', 0), idle('c', 0)], { limits: { ...LIMITS, min: 2 } })).toEqual(['a']);
});
