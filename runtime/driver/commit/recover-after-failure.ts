// This is what a driver does when its own save fails, in the job or in the commit.
import { BrazierError, hasCode, messageOf } from '../../shared/errors.js';
import { explainFullOutput } from '../../shared/formats/output/output-errors.js';
import type { LockedFolder } from './locked-folder.js';
import { lostSaveError, recover } from './recover.js';

/**
 * Recovers this driver's own save, as the next holder of the lock would. It returns only if the save is then committed
 * after all.
 */
export async function recoverAfterFailure(output: LockedFolder, mayHaveIntent: boolean, error: unknown): Promise<void> {
  const { folder, lock, log } = output;
  const [recovery] = await Promise.allSettled([lock.assertHeld().then(() => recover(output))]);
  if (recovery.status === 'fulfilled') {
    const outcome = recovery.value.find(({ intent }) => intent.generation === lock.generation)?.outcome;
    if (outcome === 'committed' || outcome === 'finished') return;
    throw outcome === 'lost' ? lostSaveError(folder) : error;
  }
  if (hasCode(recovery.reason, 'LOCK_LOST')) throw lock.lostError(error);
  if (!mayHaveIntent) {
    log.warn(`Unfinished files may be left, hidden, in ${folder}: ${messageOf(recovery.reason)}`);
    throw error;
  }
  const problem = `The save to ${folder} is unfinished: ${messageOf(explainFullOutput(error, folder))}`;
  const advice = `Run the job again, or run: brazier recover ${folder}`;
  throw new BrazierError('UNFINISHED_SAVE', `${problem} ${advice}`, { cause: error });
}
