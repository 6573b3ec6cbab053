import { randomBytes } from 'node:crypto';
import { partStem, type Part } from '../../shared/checkpoint/format.js';
import type { CheckpointPlan } from '../../shared/checkpoint/plans.js';
import { BrazierError } from '../../shared/errors.js';
import { MIB } from '../../shared/settings/units.js';
import { ByteWriter } from '../../shared/values/bytes.js';
import { lengthOf, type Batch } from '../../shared/values/column.js';
import { readFrames, writeFrame } from '../../shared/values/frames.js';
import { BatchSize } from '../pipeline/batch-size.js';
import type { Flow } from '../pipeline/flow.js';
import type { TaskRun } from '../pipeline/task-run.js';

/** Redis serves nobody else while it copies a value, and S3 charges by the request. */
const CHUNK_BYTES = { shared: MIB, folder: 8 * MIB };
const FRAME_BYTES = MIB / 4;
const MAX_CHUNKS_IN_FLIGHT = 3;

export async function writeCheckpoint(run: TaskRun, input: Flow, { place, id }: CheckpointPlan): Promise<Part[]> {
  // Task ids start again in each run of the program, so they would not keep attempts apart.
  const stem = `${partStem(id, run.task.partition)}-${randomBytes(6).toString('hex')}`;
  const chunks: Part['chunks'] = [];
  const inFlight: (() => Part['chunks'][number])[] = [];
  const out = new ByteWriter();
  const send = () => {
    if (inFlight.length === MAX_CHUNKS_IN_FLIGHT) {
      const awaitOldest = inFlight.shift()!;
      chunks.push(awaitOldest());
    }
    run.count('outputBytes', out.length);
    inFlight.push(run.io.start('putCheckpointChunk', place, `${stem}-${chunks.length + inFlight.length}`, out.copy()));
    out.length = 0;
  };
  const batchSize = new BatchSize(FRAME_BYTES);
  for await (const batch of input.batches(batchSize)) {
    const before = out.length;
    writeFrame(out, batch);
    run.count('outputRecords', lengthOf(batch));
    batchSize.learn(lengthOf(batch), out.length - before);
    if (out.length >= CHUNK_BYTES[place.kind]) send();
  }
  if (out.length > 0) send();
  return [{ chunks: [...chunks, ...inFlight.map((stored) => stored())] }];
}

export function* readCheckpoint(run: TaskRun, plan: CheckpointPlan, partition: number, part: Part): Generator<Batch> {
  try {
    for (const chunk of run.io.stream('readCheckpoint', plan, partition, part)) {
      run.count('inputBytes', chunk.length);
      for (const batch of readFrames([chunk])) {
        run.count('inputRecords', lengthOf(batch));
        yield batch;
      }
    }
  } catch (error) {
    // The user's `catch` must not turn a lost checkpoint into a short partition.
    run.onEnd(() => Promise.reject(error));
    throw error;
  }
}

export function lostLocalCheckpoint(partition: number): BrazierError {
  const problem = `Partition ${partition} of a local checkpoint is gone, and its lineage was cut`;
  const cause = 'its executor was lost, or the RDD was unpersisted';
  return new BrazierError('CHECKPOINT_LOST', `${problem}: ${cause}. Use checkpoint(), which outlives executors.`);
}
