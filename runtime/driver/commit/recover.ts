// Recovers a save that was cut short. Every decision is made from what the folder holds, so a recovery that is itself
// cut short is simply run again.
import { BrazierError, messageOf } from '../../shared/errors.js';
import { concurrently } from '../../shared/file-systems/concurrently.js';
import type { StagedFile } from '../../shared/file-systems/file-system.js';
import { progressOf, readIntents, type Intent, type Progress } from '../../shared/file-systems/save-intent.js';
import type { LockedFolder } from './locked-folder.js';

/** A save is `lost` if it has replaced some earlier files, and the uploads of its others have expired. */
type Outcome = 'committed' | 'finished' | 'takenBack' | 'lost';

export interface Recovery {
  intent: Intent;
  outcome: Outcome;
}

/** Leaves the folder whole, unless a save is lost, and with nothing staged. The newest save comes first. */
export async function recover(output: LockedFolder): Promise<Recovery[]> {
  const { fileSystem, folder } = output;
  const seenFirst = await readIntents(fileSystem, folder);
  if (seenFirst.length > 0 && replacesFiles(seenFirst[0])) await publishRest(output, seenFirst[0]);
  await output.dropStaged(seenFirst.flatMap(({ successFile, files }) => [successFile, ...files]));

  // Until its staging was dropped, a holder that woke could still write an intent, or commit and remove one.
  const seen = [...seenFirst, ...(await readIntents(fileSystem, folder))];
  const intents = [...new Map(seen.map((intent) => [intent.generation, intent])).values()];
  intents.sort((a, b) => b.generation - a.generation);
  const recoveries: Recovery[] = [];
  for (const [index, intent] of intents.entries()) {
    const progress = await progressOf(fileSystem, folder, intent);
    const outcome = outcomeOf(intent, progress);
    recoveries.push({ intent, outcome });
    if (outcome === 'lost') break;
    if (outcome === 'finished') await finish(output, intent);
    if (outcome === 'takenBack') await takeBack(output, intent, progress);
    const supersedesOlder = intent.mode === 'overwrite' && outcome !== 'takenBack';
    await output.removeIntents(supersedesOlder ? intents.slice(index) : [intent]);
    if (supersedesOlder) break;
  }
  if (intents.length > 0) await output.dropStaged();
  return recoveries;
}

/** Decides what becomes of a save once nothing more of it can be published. */
function outcomeOf(intent: Intent, { isCommitted, published, unpublished }: Progress): Outcome {
  if (isCommitted) return 'committed';
  if (replacesFiles(intent) && unpublished.length === 0) return 'finished';
  return hasReplacedAny(published) ? 'lost' : 'takenBack';
}

export function isLost(recoveries: Recovery[]): boolean {
  return recoveries.some(({ outcome }) => outcome === 'lost');
}

export function lostSaveError(folder: string): BrazierError {
  const problem = `An overwrite of ${folder} is unfinished, and its staged files have expired or were removed.`;
  return new BrazierError('UNFINISHED_SAVE', `${problem} Run that job again, with mode 'overwrite'.`);
}

export function describeRecovery(folder: string, { intent, outcome }: Recovery): string {
  const save = `save to ${folder} (mode '${intent.mode}')`;
  switch (outcome) {
    case 'committed':
      return `Cleaned up after a ${save} that was already committed.`;
    case 'finished':
      return `Finished a ${save} that was cut short.`;
    case 'takenBack':
      return `Took back a ${save} that was cut short. None of its rows are in the folder.`;
    case 'lost':
      return `A ${save} was cut short, and cannot be finished.`;
  }
}

function replacesFiles({ mode }: Intent): boolean {
  return mode === 'overwrite' || mode === 'overwritePartitions';
}

function hasReplacedAny(published: StagedFile[]): boolean {
  return published.some(({ replaces }) => replaces !== undefined);
}

/** Nothing is published if an upload has expired, as the earlier files may then be all that can be saved. */
async function publishRest(output: LockedFolder, intent: Intent): Promise<void> {
  const { fileSystem, folder } = output;
  const { stager } = fileSystem;
  const { unpublished, hasSuccessFile } = await progressOf(fileSystem, folder, intent);
  const isAvailable = async (file: StagedFile) =>
    (await stager.isStaged(file)) || (await stager.isPublished(file, intent.saveId));
  if (unpublished.length === 0 || (await concurrently(unpublished, isAvailable)).includes(false)) return;
  try {
    if (hasSuccessFile) await output.removeSuccessFile(await output.openStaging());
    await output.publishAll(unpublished, intent.saveId);
  } catch (error) {
    // Once an earlier file is replaced there is no way back, so the staged files are kept for another try.
    if (hasReplacedAny((await progressOf(fileSystem, folder, intent)).published)) throw error;
    await output.lock.assertHeld();
    output.log.warn(`The save to ${folder} cannot be finished, and is taken back: ${messageOf(error)}`);
  }
}

async function finish(output: LockedFolder, { removals }: Intent): Promise<void> {
  const staging = await output.openStaging();
  await output.removePublished(staging, removals);
  await output.fileSystem.pruneFolders(output.folder, removals);
  await output.writeSuccessFile(staging);
}

async function takeBack(output: LockedFolder, intent: Intent, { published, hasSuccessFile }: Progress): Promise<void> {
  const staging = await output.openStaging();
  await output.removePublished(staging, pathsOf(published));
  await output.fileSystem.pruneFolders(output.folder, pathsOf(intent.files));
  if (intent.hadSuccessFile && !hasSuccessFile) await output.writeSuccessFile(staging);
}

function pathsOf(files: StagedFile[]): string[] {
  return files.map(({ path }) => path);
}
