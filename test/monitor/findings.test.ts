import { expect, test } from 'vitest';
import { StatusStore } from '../../dist/runtime/monitor/status/store.js';
import { parseSettings } from '../../dist/runtime/settings/settings.js';

const SITE = { file: '/job.ts', line: 7, column: 1 };
const CORES = 4;

/** Runs a stage for each list of tasks' metrics, all of the same RDD, and gives what is found. */
function findingsOf(stages, { operator = 'count', storageLevel = 'NONE' } = {}) {
  const store = new StatusStore(parseSettings({}), false);
  let time = 0;
  let taskId = 0;
  const apply = (type, fields, after = 0) => store.apply({ type, time: time + after, ...fields });
  apply('executorAdded', { executorId: '1', host: 'node', cores: CORES });

  for (const [stageId, tasks] of stages.entries()) {
    const common = { site: SITE, numPartitions: tasks.length, parentIds: [] };
    const stage = { ...common, stageId, operator, rdds: [{ ...common, id: 0, operator: 'textFile', storageLevel }] };
    apply('stageSubmitted', { stage, attempt: 0, numTasks: tasks.length, jobIds: [] });
    for (const [partition, metrics] of tasks.entries()) {
      const task = { taskId: taskId++, stageId, stageAttempt: 0, partition, attempt: 0, executorId: '1' };
      apply('taskStarted', { task });
      apply('taskEnded', { task, end: 'success', metrics }, metrics.runTime);
    }
    time += Math.max(...tasks.map(({ runTime }) => runTime));
    apply('stageEnded', { stageId, attempt: 0 });
  }
  return store.findingsOf(store.stages).map(({ title, evidence, remedy }) => `${title}: ${evidence} ${remedy}`);
}

const tasks = (count, metrics = {}) => Array.from({ length: count }, () => ({ runTime: 1000, ...metrics }));

test.each([
  [/^Spill.* 8(\.0)? MiB to disk.*more than 8 partitions/, [tasks(8, { diskBytesSpilled: 2 ** 20 })]],
  [/^Straggler: Partition 7 took 9.*spark\.speculation/, [[...tasks(7), { runTime: 9000 }]]],
  [/^Skewed.*Partition 7.*Split the large file/, [[...tasks(7), { runTime: 9000, inputBytes: 2 ** 30 }]]],
  [/^Heavy garbage.*50%/, [tasks(8, { gcTime: 500 })]],
  [/^Too few.*1 of 4 cores.*repartition\(12\)/, [tasks(1, { runTime: 5000 })]],
  [/^Too many.*2,000 tasks.*coalesce\(12\)/, [tasks(2000, { runTime: 1 })]],
  [/^Computed more.*job\.ts:7.*twice, in stages 0 and 1.*cache\(\)/, [tasks(8), tasks(8)]],
])('the one finding is %s', (finding, stages) => {
  expect(findingsOf(stages)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  ['even tasks', [tasks(8)], {}],
  ['one short task', [tasks(1, { runTime: 100 })], {}],
  ['many tasks that have work to do', [tasks(2000)], {}],
  ['a cached RDD that is used twice', [tasks(8), tasks(8)], { storageLevel: 'MEMORY_ONLY' }],
  ['two looks at the first records', [tasks(8), tasks(8)], { operator: 'take' }],
])('nothing is found in %s', (_name, stages, options) => {
  expect(findingsOf(stages, options)).toEqual([]);
});
