import type { TaskMetrics } from '../../plan/stage.js';
import { quantilesOf } from '../status/quantiles.js';
import { delayOf, durationOf, type StageRecord, type TaskRecord } from '../status/stage.js';
import type { StatusStore } from '../status/store.js';
import type { Metric } from '../status/totals.js';
import { nanoseconds, sparkDate, whole, zeros } from './spark-terms.js';

const NO_PUSHED_SHUFFLE = zeros(
  'corruptMergedBlockChunks',
  'mergedFetchFallbackCount',
  'remoteMergedBlocksFetched',
  'localMergedBlocksFetched',
  'remoteMergedChunksFetched',
  'localMergedChunksFetched',
  'remoteMergedBytesRead',
  'localMergedBytesRead',
  'remoteMergedReqsDuration',
);
const UNMEASURED = zeros('executorDeserializeCpuTime', 'executorCpuTime', 'resultSerializationTime');
const NO_LOCAL_FETCHES = zeros('localBlocksFetched', 'remoteBytesReadToDisk', 'remoteReqsDuration');

/** The figures that a task, a stage and a summary all name alike. */
export function runFigures<T>(figure: (metric: Metric) => T) {
  return {
    executorDeserializeTime: figure('deserializeTime'),
    executorRunTime: figure('runTime'),
    resultSize: figure('resultSize'),
    jvmGcTime: figure('gcTime'),
    memoryBytesSpilled: figure('memoryBytesSpilled'),
    diskBytesSpilled: figure('diskBytesSpilled'),
    peakExecutionMemory: figure('peakExecutionMemory'),
  };
}

function taskMetrics(metrics: TaskMetrics) {
  const figure = (metric: Metric) => whole(metrics[metric]);
  return {
    ...runFigures(figure),
    ...UNMEASURED,
    inputMetrics: { bytesRead: figure('inputBytes'), recordsRead: figure('inputRecords') },
    outputMetrics: { bytesWritten: figure('outputBytes'), recordsWritten: figure('outputRecords') },
    shuffleReadMetrics: {
      remoteBlocksFetched: figure('shuffleReadBlocks'),
      fetchWaitTime: figure('fetchWaitTime'),
      remoteBytesRead: figure('shuffleReadBytes'),
      recordsRead: figure('shuffleReadRecords'),
      localBytesRead: 0,
      ...NO_LOCAL_FETCHES,
      shufflePushReadMetrics: NO_PUSHED_SHUFFLE,
    },
    shuffleWriteMetrics: {
      bytesWritten: figure('shuffleWriteBytes'),
      writeTime: nanoseconds(metrics.shuffleWriteTime),
      recordsWritten: figure('shuffleWriteRecords'),
    },
  };
}

export function taskData(task: TaskRecord, store: StatusStore) {
  const { taskId, partition, attempt, executorId, locality, speculative } = task.info;
  return {
    taskId,
    index: partition,
    attempt,
    partitionId: partition,
    launchTime: sparkDate(task.launched),
    duration: whole(durationOf(task, store.now)),
    executorId,
    host: store.executors.get(executorId)?.host ?? '',
    status: task.status,
    taskLocality: locality,
    speculative,
    accumulatorUpdates: (task.accumulated ?? []).map(({ accumulatorId: id, name, update, value }) => ({
      id,
      name,
      update,
      value,
    })),
    errorMessage: task.error?.trace,
    taskMetrics: taskMetrics(task.metrics),
    executorLogs: {},
    schedulerDelay: whole(delayOf(task)),
    gettingResultTime: 0,
  };
}

/** Over the stage's successful tasks, and undefined while it has none. */
export function taskSummary(stage: StageRecord, quantiles: number[]) {
  const tasks = stage.succeededTasks;
  if (tasks.length === 0) return undefined;
  const spread = (measure: (task: TaskRecord) => number) => quantilesOf(tasks.map(measure), quantiles).map(whole);
  const figure = (metric: Metric) => spread(({ metrics }) => metrics[metric] ?? 0);
  const flat = (fields: object) =>
    Object.fromEntries(Object.keys(fields).map((name) => [name, quantiles.map(() => 0)]));
  return {
    quantiles,
    duration: spread(({ duration = 0 }) => duration),
    schedulerDelay: spread(delayOf),
    ...runFigures(figure),
    ...flat({ ...UNMEASURED, gettingResultTime: 0 }),
    inputMetrics: { bytesRead: figure('inputBytes'), recordsRead: figure('inputRecords') },
    outputMetrics: { bytesWritten: figure('outputBytes'), recordsWritten: figure('outputRecords') },
    shuffleReadMetrics: {
      readBytes: figure('shuffleReadBytes'),
      readRecords: figure('shuffleReadRecords'),
      remoteBlocksFetched: figure('shuffleReadBlocks'),
      fetchWaitTime: figure('fetchWaitTime'),
      remoteBytesRead: figure('shuffleReadBytes'),
      totalBlocksFetched: figure('shuffleReadBlocks'),
      ...flat(NO_LOCAL_FETCHES),
      shufflePushReadMetricsDist: flat(NO_PUSHED_SHUFFLE),
    },
    shuffleWriteMetrics: {
      writeBytes: figure('shuffleWriteBytes'),
      writeRecords: figure('shuffleWriteRecords'),
      writeTime: spread(({ metrics }) => nanoseconds(metrics.shuffleWriteTime)),
    },
  };
}
