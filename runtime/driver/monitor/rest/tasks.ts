import type { TaskMetrics } from '../../../shared/plan/stage.js';
import { quantilesOf } from '../records/quantiles.js';
import { schedulerDelayOf, durationOf, type StageRecord, type TaskRecord } from '../records/stage.js';
import type { StatusStore } from '../store/status-store.js';
import type { Metric } from '../records/totals.js';
import { nanoseconds, sparkDate, rounded, zeros } from './spark-fields.js';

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

/** Returns the metrics that have the same names in a task, a stage and a summary. */
export function runMetrics<T>(valueOf: (metric: Metric) => T) {
  return {
    executorDeserializeTime: valueOf('deserializeTime'),
    executorRunTime: valueOf('runTime'),
    resultSize: valueOf('resultSize'),
    jvmGcTime: valueOf('gcTime'),
    memoryBytesSpilled: valueOf('memoryBytesSpilled'),
    diskBytesSpilled: valueOf('diskBytesSpilled'),
    peakExecutionMemory: valueOf('peakExecutionMemory'),
  };
}

function taskMetrics(metrics: TaskMetrics) {
  const valueOf = (metric: Metric) => rounded(metrics[metric]);
  return {
    ...runMetrics(valueOf),
    ...UNMEASURED,
    inputMetrics: { bytesRead: valueOf('inputBytes'), recordsRead: valueOf('inputRecords') },
    outputMetrics: { bytesWritten: valueOf('outputBytes'), recordsWritten: valueOf('outputRecords') },
    shuffleReadMetrics: {
      remoteBlocksFetched: valueOf('shuffleReadBlocks'),
      fetchWaitTime: valueOf('fetchWaitTime'),
      remoteBytesRead: valueOf('shuffleReadBytes'),
      recordsRead: valueOf('shuffleReadRecords'),
      localBytesRead: 0,
      ...NO_LOCAL_FETCHES,
      shufflePushReadMetrics: NO_PUSHED_SHUFFLE,
    },
    shuffleWriteMetrics: {
      bytesWritten: valueOf('shuffleWriteBytes'),
      writeTime: nanoseconds(metrics.shuffleWriteTime),
      recordsWritten: valueOf('shuffleWriteRecords'),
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
    duration: rounded(durationOf(task, store.now)),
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
    schedulerDelay: rounded(schedulerDelayOf(task)),
    gettingResultTime: 0,
  };
}

/** Returns quantiles over the stage's successful tasks, or undefined while it has none. */
export function taskSummary(stage: StageRecord, quantiles: number[]) {
  const tasks = stage.succeededTasks;
  if (tasks.length === 0) return undefined;
  const quantilesOver = (measure: (task: TaskRecord) => number) =>
    quantilesOf(tasks.map(measure), quantiles).map(rounded);
  const valueOf = (metric: Metric) => quantilesOver(({ metrics }) => metrics[metric] ?? 0);
  const zeroQuantiles = (fields: object) =>
    Object.fromEntries(Object.keys(fields).map((name) => [name, quantiles.map(() => 0)]));
  return {
    quantiles,
    duration: quantilesOver(({ duration = 0 }) => duration),
    schedulerDelay: quantilesOver(schedulerDelayOf),
    ...runMetrics(valueOf),
    ...zeroQuantiles({ ...UNMEASURED, gettingResultTime: 0 }),
    inputMetrics: { bytesRead: valueOf('inputBytes'), recordsRead: valueOf('inputRecords') },
    outputMetrics: { bytesWritten: valueOf('outputBytes'), recordsWritten: valueOf('outputRecords') },
    shuffleReadMetrics: {
      readBytes: valueOf('shuffleReadBytes'),
      readRecords: valueOf('shuffleReadRecords'),
      remoteBlocksFetched: valueOf('shuffleReadBlocks'),
      fetchWaitTime: valueOf('fetchWaitTime'),
      remoteBytesRead: valueOf('shuffleReadBytes'),
      totalBlocksFetched: valueOf('shuffleReadBlocks'),
      ...zeroQuantiles(NO_LOCAL_FETCHES),
      shufflePushReadMetricsDist: zeroQuantiles(NO_PUSHED_SHUFFLE),
    },
    shuffleWriteMetrics: {
      writeBytes: valueOf('shuffleWriteBytes'),
      writeRecords: valueOf('shuffleWriteRecords'),
      writeTime: quantilesOver(({ metrics }) => nanoseconds(metrics.shuffleWriteTime)),
    },
  };
}
