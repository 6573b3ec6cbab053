import type { StageRecord, TaskRecord } from '../records/stage.js';
import type { StatusStore } from '../store/status-store.js';
import { NO_MEMORY, peakOf, type Metric, type Totals } from '../records/totals.js';
import {
  killedSummary,
  nanoseconds,
  peakMemoryMetrics,
  sparkDate,
  sparkStatus,
  rounded,
  zeros,
} from './spark-fields.js';
import { runMetrics, taskData } from './tasks.js';

const UNMEASURED_FIELDS = {
  ...zeros('executorDeserializeCpuTime', 'executorCpuTime', 'resultSerializationTime', 'resourceProfileId'),
  ...zeros('shuffleLocalBlocksFetched', 'shuffleLocalBytesRead', 'shuffleRemoteBytesReadToDisk'),
  ...zeros('shuffleRemoteReqsDuration', 'shuffleCorruptMergedBlockChunks', 'shuffleMergedFetchFallbackCount'),
  ...zeros('shuffleMergedRemoteBlocksFetched', 'shuffleMergedLocalBlocksFetched', 'shuffleMergersCount'),
  ...zeros('shuffleMergedRemoteChunksFetched', 'shuffleMergedLocalChunksFetched'),
  ...zeros('shuffleMergedRemoteBytesRead', 'shuffleMergedLocalBytesRead', 'shuffleMergedRemoteReqsDuration'),
  isShufflePushEnabled: false,
};

function recordMetrics(totals: Totals) {
  const { inputBytes, inputRecords, outputBytes, outputRecords, shuffleReadRecords, shuffleWriteRecords } = totals;
  return { inputBytes, inputRecords, outputBytes, outputRecords, shuffleReadRecords, shuffleWriteRecords };
}

export function stageData(stage: StageRecord) {
  const { totals } = stage;
  const valueOf = (metric: Metric) => rounded(totals[metric]);
  const peak = [...stage.byExecutor.values()].map(({ peakMemory }) => peakMemory).reduce(peakOf, NO_MEMORY);
  return {
    status: sparkStatus(stage.status),
    stageId: stage.id,
    attemptId: stage.attempt,
    name: stage.name,
    description: [...stage.jobs][0]?.description,
    details: `${stage.site.file}:${stage.site.line}`,
    numTasks: stage.numTasks,
    numActiveTasks: totals.running,
    numCompleteTasks: totals.succeeded,
    numFailedTasks: totals.failed,
    numKilledTasks: totals.killed,
    numCompletedIndices: stage.completed,
    submissionTime: sparkDate(stage.submitted),
    firstTaskLaunchedTime: sparkDate(stage.firstLaunched),
    completionTime: sparkDate(stage.ended),
    failureReason: stage.failure,
    ...runMetrics(valueOf),
    ...recordMetrics(totals),
    shuffleRemoteBlocksFetched: valueOf('shuffleReadBlocks'),
    shuffleFetchWaitTime: valueOf('fetchWaitTime'),
    shuffleRemoteBytesRead: valueOf('shuffleReadBytes'),
    shuffleReadBytes: valueOf('shuffleReadBytes'),
    shuffleWriteBytes: valueOf('shuffleWriteBytes'),
    shuffleWriteTime: nanoseconds(totals.shuffleWriteTime),
    schedulingPool: stage.pool,
    rddIds: stage.rdds.map(({ id }) => id),
    accumulatorUpdates: [...stage.accumulators].map(([id, { name, value }]) => ({ id, name, value })),
    killedTasksSummary: killedSummary(totals.killed),
    peakExecutorMetrics: peakMemoryMetrics(peak, totals.gcTime),
    ...UNMEASURED_FIELDS,
  };
}

/** Returns the fields that `details=true` adds. */
export function stageDetails(stage: StageRecord, store: StatusStore, wanted: (task: TaskRecord) => boolean) {
  const tasks = [...stage.tasks.values()].filter(wanted).map((task) => [task.info.taskId, taskData(task, store)]);
  const executors = [...stage.byExecutor].map(([executorId, { totals, peakMemory }]) => {
    const excluded = store.executors.get(executorId)?.excludedBecause !== undefined;
    const summary = {
      taskTime: rounded(totals.taskTime),
      failedTasks: totals.failed,
      succeededTasks: totals.succeeded,
      killedTasks: totals.killed,
      ...recordMetrics(totals),
      shuffleRead: totals.shuffleReadBytes,
      shuffleWrite: totals.shuffleWriteBytes,
      memoryBytesSpilled: rounded(totals.memoryBytesSpilled),
      diskBytesSpilled: totals.diskBytesSpilled,
      isBlacklistedForStage: excluded,
      isExcludedForStage: excluded,
      peakMemoryMetrics: peakMemoryMetrics(peakMemory, totals.gcTime),
    };
    return [executorId, summary];
  });
  return { tasks: Object.fromEntries(tasks) as object, executorSummary: Object.fromEntries(executors) as object };
}
