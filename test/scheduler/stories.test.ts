import { describe, expect, test } from 'vitest';
import { HandFedScheduler, shuffleOf, source } from './hand-fed.js';

const tasksOf = (stage, partitions) => partitions.map((partition) => ({ stage, partition }));

/** Runs the three maps of a shuffle, so that its two reducers are running. */
function afterMapStage({ determinism = 'determinate', irrevocable = false, conf = {} } = {}) {
  const scheduler = new HandFedScheduler({ a: 8 }, conf);
  scheduler.submit(shuffleOf({ maps: 3, reducers: 2, determinism }), { irrevocable });
  scheduler.finishStage(0);
  return scheduler;
}

describe('a fetch failure', () => {
  test('reruns only the lost map task, and then only the unfinished reducer', () => {
    const scheduler = afterMapStage();
    scheduler.succeed({ stage: 1, partition: 1 });
    scheduler.failFetch({ reducer: 0, lostMap: 1 });
    expect(scheduler.running()).toEqual(tasksOf(0, [1]));
    scheduler.finishStage(0);
    expect(scheduler.running()).toEqual(tasksOf(1, [0]));
    scheduler.finishStage(1);
    expect(scheduler.jobState()).toBe('succeeded');
  });

  test('fails the job once it has used up spark.stage.maxConsecutiveAttempts', () => {
    const scheduler = afterMapStage({ conf: { 'spark.stage.maxConsecutiveAttempts': 2 } });
    scheduler.failFetch({ reducer: 0, lostMap: 1 });
    scheduler.finishStage(0);
    expect(scheduler.jobState()).toBe('running');
    scheduler.failFetch({ reducer: 0, lostMap: 1 });
    expect(scheduler.jobState()).toBe('STAGE_FAILED');
  });
});

test('a lost executor takes only the map output that overflowed to its disk', () => {
  const scheduler = new HandFedScheduler({ a: 2, b: 2 });
  scheduler.submit(shuffleOf({ maps: 4, reducers: 1 }));
  scheduler.succeed({ executor: 'a', partition: 0 });
  scheduler.succeed({ executor: 'a', partition: 2 }, { overflow: true });
  scheduler.loseExecutor('a');
  scheduler.succeed({ partition: 1 });
  scheduler.succeed({ partition: 3 });
  expect(scheduler.running()).toEqual(tasksOf(0, [2]));
});

describe('a stale attempt', () => {
  test('delivers no result', () => {
    const scheduler = afterMapStage();
    scheduler.failFetch({ reducer: 0, lostMap: 1 });
    scheduler.finishStage(0);
    scheduler.succeed({ stage: 1, partition: 1, killed: true });
    expect(scheduler.delivered()).toEqual([]);
    expect(scheduler.running()).toEqual(tasksOf(1, [0, 1]));
  });

  test('whose loss is reported late does not remove the output that replaced it', () => {
    const scheduler = afterMapStage();
    const firstAttempt = scheduler.mapTaskIds.get(1);
    scheduler.failFetch({ reducer: 0, lostMap: 1 });
    scheduler.finishStage(0);
    scheduler.failFetch({ reducer: 1, lostMap: 1, mapTaskId: firstAttempt });
    expect(scheduler.running()).toEqual(tasksOf(1, [0, 1]));
  });
});

describe('the rollback of an indeterminate shuffle', () => {
  test('reruns every map task and every reducer, finished or not', () => {
    const scheduler = afterMapStage({ determinism: 'indeterminate' });
    scheduler.succeed({ stage: 1, partition: 1 });
    scheduler.failFetch({ reducer: 0, lostMap: 1 });
    expect(scheduler.running()).toEqual(tasksOf(0, [0, 1, 2]));
    scheduler.finishStage(0);
    expect(scheduler.running()).toEqual(tasksOf(1, [0, 1]));
  });

  test('fails a job whose delivered results cannot be replaced', () => {
    const scheduler = afterMapStage({ determinism: 'indeterminate', irrevocable: true });
    scheduler.succeed({ stage: 1, partition: 1 });
    scheduler.failFetch({ reducer: 0, lostMap: 1 });
    expect(scheduler.jobState()).toBe('INDETERMINATE_STAGE');
  });
});

describe('speculation', () => {
  /** Leaves partition 1 running on executor b, after the other partition took one second. */
  function withOneSlowTask(node) {
    const conf = { 'spark.speculation': true, 'spark.speculation.quantile': 0.5, 'spark.speculation.multiplier': 3 };
    const scheduler = new HandFedScheduler({ a: 2, b: 2 }, conf);
    scheduler.submit(node);
    scheduler.wait(1000);
    scheduler.succeed({ partition: 0 });
    return scheduler;
  }

  test('copies a slow task to another executor, and kills the copy that loses', () => {
    const scheduler = withOneSlowTask(source(2));
    scheduler.wait(2000);
    expect(scheduler.executorsOf(1)).toEqual(['b']);
    scheduler.wait(100);
    expect(scheduler.executorsOf(1)).toEqual(['b', 'a']);
    scheduler.succeed({ partition: 1, executor: 'a' });
    expect(scheduler.task({ partition: 1, executor: 'b' }).killed).toBe(true);
    scheduler.succeed({ partition: 1, executor: 'b' });
    expect(scheduler.delivered()).toEqual([0, 1]);
  });

  test('never copies a task with side effects', () => {
    const scheduler = withOneSlowTask(source(2, { neverSpeculate: true }));
    scheduler.wait(60_000);
    expect(scheduler.executorsOf(1)).toEqual(['b']);
  });
});

describe('executor exclusion', () => {
  const EXCLUDING = { 'spark.excludeOnFailure.enabled': true };

  test('makes a failed task wait for another executor, though its own is free', () => {
    const scheduler = new HandFedScheduler({ a: 1, b: 1 }, EXCLUDING);
    scheduler.submit(source(2));
    scheduler.fail({ partition: 0, executor: 'a' });
    expect(scheduler.executorsOf(0)).toEqual([]);
    scheduler.succeed({ partition: 1, executor: 'b' });
    expect(scheduler.executorsOf(0)).toEqual(['b']);
  });

  test('is ignored when no other executor is left, until spark.task.maxFailures', () => {
    const scheduler = new HandFedScheduler({ a: 1 }, { ...EXCLUDING, 'spark.task.maxFailures': 2 });
    scheduler.submit(source(1));
    scheduler.fail({ partition: 0 });
    expect(scheduler.executorsOf(0)).toEqual(['a']);
    scheduler.fail({ partition: 0 });
    expect(scheduler.jobState()).toBe('TASK_FAILED');
  });

  test('keeps later jobs off an executor that failed two tasks, until the timeout', () => {
    const scheduler = new HandFedScheduler({ a: 1, b: 1 }, { ...EXCLUDING, 'spark.excludeOnFailure.timeout': '1min' });
    scheduler.submit(source(3));
    scheduler.fail({ executor: 'a' });
    scheduler.fail({ executor: 'a' });
    scheduler.finishStage(0);
    expect(scheduler.jobState()).toBe('succeeded');

    scheduler.submit(source(2));
    expect(scheduler.executorsOf(0)).toEqual(['b']);
    expect(scheduler.executorsOf(1)).toEqual([]);
    scheduler.wait(60_000);
    expect(scheduler.executorsOf(1)).toEqual(['a']);
  });
});

describe('the locality wait', () => {
  /** Caches both partitions on executor a, which has a slot for only one. */
  function withBothPartitionsOnA() {
    const scheduler = new HandFedScheduler({ b: 1, a: 1 }, { 'spark.locality.wait': '3s' });
    const cached = source(2, { storageLevel: 'MEMORY_ONLY' });
    scheduler.cache(cached, 0, 'a');
    scheduler.cache(cached, 1, 'a');
    scheduler.submit(cached);
    return scheduler;
  }

  test('keeps a task for the executor that has its partition cached', () => {
    const scheduler = withBothPartitionsOnA();
    scheduler.wait(2999);
    expect(scheduler.executorsOf(1)).toEqual([]);
    scheduler.succeed({ partition: 0, executor: 'a' });
    expect(scheduler.executorsOf(1)).toEqual(['a']);
  });

  test('ends after spark.locality.wait', () => {
    const scheduler = withBothPartitionsOnA();
    scheduler.wait(3000);
    expect(scheduler.executorsOf(1)).toEqual(['b']);
  });

  test('ends at once when that executor is lost', () => {
    const scheduler = withBothPartitionsOnA();
    scheduler.loseExecutor('a');
    scheduler.succeed({ partition: 0, executor: 'b' });
    expect(scheduler.executorsOf(1)).toEqual(['b']);
  });
});
