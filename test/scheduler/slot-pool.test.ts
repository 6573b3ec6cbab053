import { expect, onTestFinished, test, vi } from 'vitest';
import { SlotPool } from '../../dist/runtime/executor/slot/slot-pool.js';

/** A fake slot has always started the first task of its batch. */
class FakeSlot {
  batch = [];
  killed = [];
  get ids() {
    return this.batch.map(({ taskId }) => taskId);
  }
  get isAvailable() {
    return this.batch.length === 0;
  }
  get hasBacklog() {
    return this.batch.length > 1;
  }
  run = (tasks) => this.batch.push(...tasks);
  holds = (taskId) => this.ids.includes(taskId);
  reclaimUnstarted = () => this.batch.splice(1);
  kill = (taskId) => this.killed.push(taskId);
}

/** Makes a pool in which two slots join a queue of 48 tasks. */
function poolWithTwoSlots(taskSetOf = (_taskId) => 0) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const pool = new SlotPool(() => ({}));
  for (let taskId = 0; taskId < 48; taskId++) pool.submit({ taskId, taskSetId: taskSetOf(taskId) });
  const [first, second] = [new FakeSlot(), new FakeSlot()];
  pool.add(first);
  pool.add(second);
  /** Ends a slot's tasks for as long as it has any, and gives their ids. */
  const drain = (slot) => {
    const ended = [];
    while (slot.batch.length > 0) {
      const task = slot.batch.shift();
      ended.push(task.taskId);
      pool.assignTasks();
    }
    return ended;
  };
  return { pool, first, second, drain };
}

const between = (start, end) => Array.from({ length: end - start }, (_, offset) => start + offset);
const sorted = (ids) => ids.toSorted((a, b) => a - b);

test('a long queue is assigned in batches, each of one stage', () => {
  const { first, second } = poolWithTwoSlots((taskId) => Number(taskId >= 14));
  expect(first.ids).toEqual(between(0, 12));
  expect(second.ids).toEqual([12, 13]);
});

test('a slot with nothing to do takes the tasks that wait behind another', () => {
  const { first, second, drain } = poolWithTwoSlots();
  expect(sorted(drain(second))).toEqual(between(1, 48));
  expect(first.ids).toEqual([0]);
});

test('tasks behind a long one go back to the front of the queue', () => {
  const { pool, first, second } = poolWithTwoSlots();
  vi.advanceTimersByTime(25);
  second.batch.length = 0;
  pool.assignTasks();
  expect(first.ids).toEqual([0]);
  expect(second.ids[0]).toBe(1);
});

test('a task that waits in a batch is dropped, and one that runs is killed', () => {
  const { pool, first, second, drain } = poolWithTwoSlots();
  expect(pool.kill(5)).toBe('dropped');
  expect(pool.kill(0)).toBe('signalled');
  expect(first.killed).toEqual([0]);
  expect(sorted(drain(second))).toEqual(between(1, 48).filter((id) => id !== 5));
});

test('the batch of a slot that has ended is assigned again', () => {
  const { pool, first, second, drain } = poolWithTwoSlots();
  pool.remove(first, first.reclaimUnstarted());
  expect(sorted(drain(second))).toEqual(between(1, 48));
});
