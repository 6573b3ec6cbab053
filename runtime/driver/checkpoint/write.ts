import type { Part } from '../../shared/checkpoint/format.js';
import { describePlace } from '../../shared/checkpoint/place.js';
import { BrazierError } from '../../shared/errors.js';
import type { JobRunner, JobSpec } from '../jobs/job.js';
import type { StoredCheckpoint } from './stored-checkpoint.js';

/** Redis may lose partitions while others are written. As long as the lineage is there, they can be made again. */
const MAX_ROUNDS = 4;

/** Runs the job, whose node writes the checkpoint, on the missing partitions until there are none. */
export async function writeMissing(
  stored: StoredCheckpoint,
  jobs: JobRunner,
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
    await write(stored, jobs, job);
    await stored.verify();
  }
  await stored.removeUnusedFiles();
}

async function writeOneByOne(
  stored: StoredCheckpoint,
  jobs: JobRunner,
  job: Omit<JobSpec, 'partitions'>,
): Promise<void> {
  const partitions = stored.missing;
  const commits: Promise<void>[] = [];
  const onResult = (index: number, [part]: unknown[]) => {
    const commit = stored.commit(partitions[index], part as Part);
    // A failure is thrown below, once the job has ended. Until then it must not count as an unhandled rejection.
    commit.catch(() => {});
    commits.push(commit);
  };
  // What finished before a failure is kept for the next run.
  await jobs.run({ ...job, partitions, onResult }).finally(() => Promise.allSettled(commits));
  await Promise.all(commits);
}

/**
 * Rewrites every partition, because a mix of two runs of an indeterminate lineage would repeat some records and lack
 * others.
 */
async function writeAllOrNothing(
  stored: StoredCheckpoint,
  jobs: JobRunner,
  job: Omit<JobSpec, 'partitions'>,
): Promise<void> {
  await stored.uncommit();
  const results = await jobs.run({ ...job, partitions: stored.missing });
  await stored.commitAll(new Map(results.map(([part], partition) => [partition, part as Part])));
}
