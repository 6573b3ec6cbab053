import { expect, onTestFinished, test, vi } from 'vitest';
import { SlotPool } from '../../dist/runtime/executor/slot-pool.js';

/** It has always started the first task of its hand. */
class FakeSlot {
  hand = [];
  killed = [];
  get ids() {
    return this.hand.map(({ taskId }) => taskId);
  }
  get takesTasks() {
    return this.hand.length === 0;
  }
  get hasBacklog() {
    return this.hand.length > 1;
  }
  run = (tasks) => this.hand.push(...tasks);
  holds = (taskId) => this.ids.includes(taskId);
  takeBack = () => this.hand.splice(1);
  kill = (taskId) => this.killed.push(taskId);
}

/** Two slots that join a queue of 48 tasks. */
function dealt(taskSetOf = (_taskId) => 0) {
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
    for (; slot.hand.length > 0; pool.deal()) ended.push(slot.hand.shift().taskId);
    return ended;
  };
  return { pool, first, second, drain };
}

const between = (start, end) => Array.from({ length: end - start }, (_, offset) => start + offset);
const sorted = (ids) => ids.toSorted((a, b) => a - b);

test('a long queue is dealt in hands, each of one stage', () => {
  const { first, second } = dealt((taskId) => Number(taskId >= 14));
  expect([first.ids, second.ids]).toEqual([between(0, 12), [12, 13]]);
});

test('a slot with nothing to do takes the tasks that wait behind another', () => {
  const { first, second, drain } = dealt();
  expect(sorted(drain(second))).toEqual(between(1, 48));
  expect(first.ids).toEqual([0]);
});

test('tasks behind a long one go back to the front of the queue', () => {
  const { pool, first, second } = dealt();
  vi.advanceTimersByTime(25);
  second.hand.length = 0;
  pool.deal();
  expect([first.ids, second.ids[0]]).toEqual([[0], 1]);
});

test('a task that waits in a hand is dropped, and one that runs is killed', () => {
  const { pool, first, second, drain } = dealt();
  expect([pool.kill(5), pool.kill(0), first.killed]).toEqual(['dropped', 'signalled', [0]]);
  expect(sorted(drain(second))).toEqual(between(1, 48).filter((id) => id !== 5));
});

test('the hand of a slot that has ended is dealt again', () => {
  const { pool, first, second, drain } = dealt();
  pool.remove(first, first.takeBack());
  expect(sorted(drain(second))).toEqual(between(1, 48));
});
