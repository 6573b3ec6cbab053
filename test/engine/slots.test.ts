// These tests show how tasks share slots, and how they end.
import { existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { executorLocal, TaskContext } from 'brazier';
import { contextForTest, scratch, watchLog } from '../files/support.js';

const PATIENCE = { timeout: 30_000 };
const MANY = 3000;
const { tree } = scratch();

/** Tasks and the test signal to each other by leaving empty files, called marks. */
function marks() {
  const folder = tree({ '.keep': '' });
  const has = (name) => existsSync(`${folder}/${name}`);
  const leave = (name) => writeFileSync(`${folder}/${name}`, '', { flag: 'wx' });
  return { has, leave, appears: (name) => expect.poll(() => has(name), PATIENCE).toBe(true) };
}

test('short tasks do not wait behind one that is stuck, and each runs once', async () => {
  const sc = await contextForTest({}, 'local[2,1]');
  const { has, leave } = marks();
  const count = sc.range(0, MANY, 1, MANY).map((n) => {
    leave(n);
    for (let other = 0; n === MANY / 2 && other < MANY; other++) while (!has(other));
    return n;
  });
  expect(await count.count()).toBe(MANY);
});

test('the tasks behind one that ends its thread still run', async () => {
  const sc = await contextForTest({ 'spark.log.level': 'off' }, 'local[2,2]');
  const exits = (n) => (n % 700 === 699 && TaskContext.get().attemptNumber() === 0 ? process.exit(3) : n);
  expect(await sc.range(0, MANY, 1, MANY).map(exits).sum()).toBe((MANY * (MANY - 1)) / 2);
});

test('cancelling a job of short tasks frees every slot', async () => {
  const sc = await contextForTest({ 'spark.log.level': 'off' }, 'local[1,1]');
  const { leave, appears } = marks();
  const job = sc.range(0, MANY, 1, MANY).foreach((n) => {
    if (n < MANY / 2) return;
    leave(`spinning ${n}`);
    for (;;);
  });
  await appears(`spinning ${MANY / 2}`);
  sc.cancelAllJobs();
  await expect(job).rejects.toMatchObject({ code: 'JOB_CANCELLED' });
  expect(await sc.range(0, 5).count()).toBe(5);
});

test("stopping in the middle of a task runs its listeners and closes the slot's values", async () => {
  const sc = await contextForTest({ 'spark.log.level': 'off' }, 'local[1]');
  const { has, leave, appears } = marks();
  const local = executorLocal(
    () => 'running',
    () => leave('closed'),
  );
  const job = sc.range(0, 1).foreach(() => {
    const { signal } = TaskContext.get().addTaskCompletionListener(() => leave('completed'));
    leave(local.value);
    return new Promise((resolve) => signal.addEventListener('abort', resolve));
  });
  await appears('running');
  await Promise.all([expect(job).rejects.toMatchObject({ code: 'CONTEXT_STOPPED' }), sc.stop()]);
  expect([has('completed'), has('closed')]).toEqual([true, true]);
});

test('failure listeners run before completion listeners', async () => {
  const sc = await contextForTest({ 'spark.log.level': 'off' }, 'local[1,1]');
  const { has, leave } = marks();
  const job = sc.range(0, 1).foreach(() => {
    TaskContext.get()
      .addTaskFailureListener(() => leave('rolled back'))
      .addTaskCompletionListener(() => leave(`closed, ${has('rolled back')}`));
    throw new Error('boom');
  });
  await expect(job).rejects.toThrow(/boom/);
  expect(has('closed, true')).toBe(true);
});

test('a task is not charged with what the one before it left behind', async () => {
  const sc = await contextForTest({ 'spark.log.level': 'off' }, 'local[1,1]');
  const { has, leave, appears } = marks();
  // The thread stays busy until it has been dealt the next task, and then dies.
  const dieOnceDealt = () => {
    leave('busy');
    while (!has('dealt'));
    throw new Error('left behind');
  };
  await sc.range(0, 1).foreach(() => void setInterval(() => has('go') && dieOnceDealt(), 5));
  leave('go');
  await appears('busy');
  sc.driver.events.subscribe(
    ({ type }) => type === 'taskStarted' && setImmediate(() => has('dealt') || leave('dealt')),
  );
  expect(await sc.range(0, 1).count()).toBe(1);
});

test('work that fails after its task has ended is reported', async () => {
  const sc = await contextForTest({}, 'local[1]');
  const { has, leave } = marks();
  const log = watchLog();
  await sc.range(0, 1).foreach(() => void setInterval(() => has('go') && JSON.parse('late'), 5));
  leave('go');
  await expect.poll(log, PATIENCE).toMatch(/did not await has failed: .*JSON/);
});
