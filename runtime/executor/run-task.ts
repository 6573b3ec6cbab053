import { BrazierError, reportOf } from '../errors.js';
import type { ShufflePlan } from '../plan/node.js';
import type { MapStatus, TaskOutcome } from '../plan/stage.js';
import { formatBytes } from '../settings/units.js';
import { ShuffleWriter } from '../shuffle/writer.js';
import { setRunningTask } from '../task/running-task.js';
import { ByteWriter } from '../values/bytes.js';
import { writeFrame } from '../values/frames.js';
import { compute } from './compute.js';
import type { Flow } from './flow.js';
import { takeGcTime } from './gc-time.js';
import { addingPairs } from './loop-compiler.js';
import { combineAndWrite } from './operations/aggregate.js';
import type { TaskRun } from './task-run.js';

/** Errors of ours that the same task would meet again. */
const FINAL_CODES = new Set([
  'NOT_SERIALIZABLE',
  'NOT_A_PAIR',
  'NOT_ITERABLE',
  'UNEXPECTED_PROMISE',
  'INVALID_KEY',
  'RESULT_TOO_LARGE',
  'BAD_RECORD',
  'BAD_FILE',
  'CHECKPOINT_LOST',
  'NOT_A_NUMBER',
  'DRIVER_ONLY',
  'UNEQUAL_PARTITIONS',
  'RECORD_TOO_LONG',
  'INDETERMINATE_STAGE',
]);

const writing = addingPairs('shuffle');

export async function runTask(run: TaskRun): Promise<TaskOutcome> {
  const began = performance.now();
  run.io.beginTask(run.task.taskId);
  setRunningTask(run);
  let result: MapStatus | Uint8Array | undefined;
  let failure: { error: unknown } | undefined;
  try {
    const { nodes, shuffle } = run.stage;
    const flow = await compute(run, nodes[0], run.task.partition);
    result = await (shuffle ? writeShuffle(run, flow, shuffle) : encodeResult(run, flow));
  } catch (error) {
    failure = { error };
  }
  failure = await run.end(failure);
  run.io.endTask();
  setRunningTask(undefined);
  const runTime = performance.now() - began;
  run.count('runTime', runTime);
  run.count('gcTime', await takeGcTime(runTime));
  if (run.io.killed) return { kind: 'killed' };
  if (run.fetchFailure) return { kind: 'fetchFailed', ...run.fetchFailure };
  return failure ? failed(failure.error) : succeeded(run, result!);
}

function succeeded(run: TaskRun, result: MapStatus | Uint8Array): TaskOutcome {
  if (run.accumulators.size === 0) return { kind: 'success', result };
  try {
    const accumulators = [...run.accumulators].map(([accumulatorId, encode]) => ({ accumulatorId, bytes: encode() }));
    return { kind: 'success', result, accumulators };
  } catch (error) {
    return failed(error);
  }
}

function failed(error: unknown): TaskOutcome {
  return { kind: 'error', error: reportOf(error), final: error instanceof BrazierError && FINAL_CODES.has(error.code) };
}

async function writeShuffle(run: TaskRun, flow: Flow, shuffle: ShufflePlan): Promise<MapStatus> {
  const writer = new ShuffleWriter(shuffle, run, run.workspace);
  await (shuffle.combiner ? combineAndWrite(run, flow, shuffle.combiner, writer) : flow.drain(writing, writer));
  const { status, heavyKeys } = writer.close();
  if (heavyKeys.length > 0) run.metrics.heavyKeys = heavyKeys;
  return status;
}

async function encodeResult(run: TaskRun, flow: Flow): Promise<Uint8Array> {
  const limit = run.application.settings['spark.driver.maxResultSize'] || Infinity;
  const out = new ByteWriter(64);
  for await (const batch of flow.batches()) {
    writeFrame(out, batch);
    if (out.length <= limit) continue;
    const problem = `One task's result is larger than spark.driver.maxResultSize (${formatBytes(limit)}).`;
    throw new BrazierError('RESULT_TOO_LARGE', `${problem} Save it to files, or raise that setting.`);
  }
  run.count('resultSize', out.length);
  return out.copy();
}
