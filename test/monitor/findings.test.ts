import { describe, expect, test } from 'vitest';
import { StatusStore } from '../../dist/runtime/driver/monitor/store/status-store.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';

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

const lastIs = (count, last, others = {}) => [[...tasks(count - 1, others), { runTime: 9000, ...last }]];

describe.each([4, 20, 500])('in %i partitions', (count) => {
  test.each([
    ['Straggler', lastIs(count, {}), lastIs(count, { runTime: 2500 })],
    ['Straggler', lastIs(count, { shuffleReadRecords: 150 }, { shuffleReadRecords: 100 }), [tasks(count)]],
    ['Straggler', lastIs(count, { databaseStartTime: 500 }), lastIs(count, { databaseStartTime: 8000 })],
    ['Skewed data', lastIs(count, { shuffleReadRecords: 900 }, { shuffleReadRecords: 100 }), [tasks(count)]],
    ['Skewed data', lastIs(count, { inputBytes: 9000 }, { inputBytes: 1000 }), [tasks(count, { inputBytes: 2 ** 30 })]],
    ['Heavy garbage collection', [tasks(count, { gcTime: 600 })], [tasks(count, { gcTime: 100 })]],
    ['Spill to disk', [tasks(count, { diskBytesSpilled: 1 })], [tasks(count, { peakExecutionMemory: 2 ** 30 })]],
    [
      'Computed more than once',
      [tasks(count), tasks(count)],
      [tasks(count, { runTime: 0.1 }), tasks(count, { runTime: 0.1 })],
    ],
  ])('"%s" is found only where it is so (%#)', (title, withProblem, without) => {
    expect(findingsOf(withProblem)).toEqual([expect.stringMatching(`^${title}:`)]);
    expect(findingsOf(without)).toEqual([]);
  });
});

test.each([
  [1, 5000, ['Too few partitions']],
  [2, 5000, ['Too few partitions']],
  [2, 500, []],
  [3, 5000, []],
  [500, 1, []],
  [1000, 1, ['Too many partitions']],
  [10_000, 4, ['Too many partitions']],
  [10_000, 20, []],
])('%i tasks of %i ms on four cores give %j', (count, runTime, titles) => {
  expect(findingsOf([tasks(count, { runTime })]).map((text) => text.split(':')[0])).toEqual(titles);
});

test('more partitions are not advised for the spill of a skewed stage', () => {
  const findings = findingsOf(lastIs(8, { shuffleReadRecords: 50_000, diskBytesSpilled: 2 ** 20 }));
  expect(findings[1]).toMatch(/^Spill.*Mend the skew/);
});

test("a query's skew says nothing of a sample, since none is taken", () => {
  const [finding] = findingsOf(lastIs(8, { shuffleReadBytes: 2 ** 30 }));
  expect(finding).toMatch(/^Skewed.*Count the rows for each value/);
  expect(finding).not.toMatch(/sample/);
});

test.each([
  [1, ['Too few partitions']],
  [CORES, []],
])("a query's only task, on %i threads, gives %j", (threads, titles) => {
  const store = new StatusStore(parseSettings({}), false);
  const apply = (type, fields) => store.apply({ type, time: 0, ...fields });
  const common = { operator: 'collect', site: SITE, numPartitions: 1, parentIds: [] };
  const stage = { ...common, stageId: 0, rdds: [{ ...common, id: 5, storageLevel: 'NONE' }] };
  const task = { taskId: 0, stageId: 0, stageAttempt: 0, partition: 0, attempt: 0, executorId: '1' };
  apply('executorAdded', { executorId: '1', host: 'node', cores: CORES });
  apply('queryStarted', { queryId: 0, action: 'collect', site: SITE, properties: {} });
  apply('fragmentPlanned', { queryId: 0, fragment: { rddId: 5, output: 'rows', threads, steps: [], omitted: 0 } });
  apply('jobStarted', { jobId: 0, site: SITE, properties: { 'spark.sql.execution.id': '0' }, stages: [stage] });
  apply('stageSubmitted', { stage, attempt: 0, numTasks: 1, jobIds: [0] });
  apply('taskStarted', { task });
  apply('taskEnded', { task, end: 'success', metrics: { runTime: 9000 } });
  expect(store.findingsOf(store.stages).map(({ title }) => title)).toEqual(titles);
});
