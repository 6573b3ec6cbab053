import type { Part } from '../../checkpoint/format.js';
import { describePlace } from '../../checkpoint/place.js';
import { BrazierError } from '../../errors.js';
import type { JobSpec } from '../../rdd/engine.js';
import type { RunJob } from './job-runner.js';
import type { StoredCheckpoint } from './stored-checkpoint.js';

/** Redis may lose partitions while others are written. As long as the lineage is there, they can be made again. */
const MAX_ROUNDS = 4;

/** Runs the job, whose node writes the checkpoint, on the missing partitions until there are none. */
export async function writeMissing(
  stored: StoredCheckpoint,
  run: RunJob,
  job: Omit<JobSpec, 'partitions'>,
): Promise<void> {
  const write = stored.manifest!.determinism === 'indeterminate' ? writeAllOrNothing : writeOneByOne;
  for (let round = 0; !stored.isComplete; round++) {
    if (round === MAX_ROUNDS) {
      const problem = `Parts of the checkpoint ${describePlace(stored.place)} vanish as they are written.`;
      const causes =
        'Redis may be evicting them, or spark.checkpoint.dir is not shared by the driver and all executors.';
      throw new BrazierError('CHECKPOINT_LOST', `${problem} ${causes}`);
    }
    await write(stored, run, job);
    await stored.verify();
  }
  await stored.sweep();
}

async function writeOneByOne(stored: StoredCheckpoint, run: RunJob, job: Omit<JobSpec, 'partitions'>): Promise<void> {
  const partitions = stored.missing;
  const commits: Promise<void>[] = [];
  const onResult = (index: number, [part]: unknown[]) => {
    const commit = stored.commit(partitions[index], part as Part);
    // It is awaited below.
    commit.catch(() => {});
    commits.push(commit);
  };
  // What finished before a failure is kept for the next run.
  await run({ ...job, partitions, onResult }).finally(() => Promise.allSettled(commits));
  await Promise.all(commits);
}

/** Partitions of two computations would repeat some records and lack others. */
async function writeAllOrNothing(
  stored: StoredCheckpoint,
  run: RunJob,
  job: Omit<JobSpec, 'partitions'>,
): Promise<void> {
  await stored.uncommit();
  const results = await run({ ...job, partitions: stored.missing });
  await stored.commitAll(new Map(results.map(([part], partition) => [partition, part as Part])));
}
