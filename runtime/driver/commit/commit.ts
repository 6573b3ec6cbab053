// This file commits a save of output files. Tasks only stage files, where no reader sees them, and the scheduler gives
// one result for each partition. So one attempt of each is published, whenever the others end, and even if its executor
// is gone by then. Before it publishes anything, the driver writes an intent, which lists all that it will publish and
// remove. If the driver dies, the next holder of the folder's lock, its successor, recovers the save from that intent.
import { hasCode, messageOf } from '../../shared/errors.js';
import { fileSystemFor, type Staging } from '../../shared/file-systems/file-system.js';
import { encodeIntent, intentPathOf, type Intent } from '../../shared/file-systems/save-intent.js';
import { explainFullOutput } from '../../shared/formats/output/output-errors.js';
import { isCommitted } from './commit-ids.js';
import { finishRemoval, markForRemoval, removeEmptyFolder } from './empty-folder.js';
import type { LockedFolder } from './locked-folder.js';
import { dataFilesAmong, refuseOtherLayout } from './partition-layout.js';
import { prepareIntent } from './prepare-intent.js';
import { describeRecovery, isLost, lostSaveError } from './recover.js';
import { checkBeforeLocking, refuseBadRecordsInOutput, refuseExistingOutput, refuseOwnInput } from './refusals.js';
import { reservedPathsOf } from './reserved-paths.js';
import { addsToFolder, type SaveRequest } from './save.js';
import { recoverAfterFailure } from './recover-after-failure.js';
import { recoverPartitionsOf, withLockedFolder, type TakenFolder } from './take-over.js';

/** Locks and recovers the folder, runs the job, and commits all of its files or none. */
export async function saveAndCommit(save: SaveRequest): Promise<void> {
  const { folder } = save;
  const fileSystem = await fileSystemFor(folder, save.application.settings);
  await finishRemoval(fileSystem, folder);
  const existed = await checkBeforeLocking(fileSystem, save);
  const { batch } = save;
  const listFiles = batch && ((output: LockedFolder) => batch.stream.filesToCheckIn(output));
  const saveOrMarkForRemoval = async (taken: TakenFolder) => {
    try {
      await saveUnderLock(taken, save);
    } catch (error) {
      if (!existed) await markForRemoval(taken.output);
      throw error;
    }
  };
  try {
    await withLockedFolder(folder, save, saveOrMarkForRemoval, listFiles);
  } catch (error) {
    // A folder left by a failed job would make the next one fail.
    if (!existed) await removeEmptyFolder(fileSystem, folder);
    throw explainFullOutput(error, folder);
  }
}

async function saveUnderLock({ output, recoveries, files }: TakenFolder, save: SaveRequest): Promise<void> {
  const { fileSystem, folder, log } = output;
  const { mode, commitId, batch } = save;
  for (const recovery of recoveries) log.warn(describeRecovery(folder, recovery));
  const reservedPaths = await reservedPathsOf(fileSystem, folder);
  if (isLost(recoveries) && mode !== 'overwrite') throw lostSaveError(folder);
  if (!isLost(recoveries) && commitId !== undefined && isCommitted(folder, files, commitId)) {
    return log.info(`Skipping the save to ${folder}: its commitId ${JSON.stringify(commitId)} is already committed.`);
  }
  if (batch?.stream.hasCommitted(batch.id, folder, files)) {
    return log.info(`Skipping the save to ${folder}: batch ${batch.id} is already committed.`);
  }
  if (mode === 'error') await refuseExistingOutput(fileSystem, folder);
  if (addsToFolder(save)) refuseOtherLayout(folder, dataFilesAmong(folder, files), save.partitionBy);
  const inputs = Array.isArray(save.inputs) ? save.inputs : await save.inputs();
  if (mode === 'overwrite') await refuseOwnInput(fileSystem, inputs, folder);
  refuseBadRecordsInOutput(save);

  let intent: Intent | undefined;
  try {
    const opened = await output.openStaging();
    const suffix = addsToFolder(save) ? `-${opened.id}${save.extension}` : save.extension;
    const staging = { ...opened, suffix, reservedPaths };
    const staged = await save.run(staging);
    output.addStagedByTasks(staged);
    if (batch) await recoverPartitionsOf(staged, output, save);
    intent = await prepareIntent(output, save, { staging, staged, earlierFiles: files });
    await commit(output, staging, intent);
  } catch (error) {
    return recoverAfterFailure(output, intent !== undefined, error);
  }
  const superseded = recoveries.filter(({ outcome }) => outcome === 'lost').map((lost) => lost.intent);
  await cleanUp(output, [intent, ...superseded]);
  await batch?.stream.noteCommit(output, intent, files);
}

async function commit(output: LockedFolder, staging: Staging, intent: Intent): Promise<void> {
  const { fileSystem, folder, lock } = output;
  const content = encodeIntent(folder, intent);
  const intentFile = await output.stage(staging, intentPathOf(folder, intent.generation), content);
  // All that follows is staged by now. So a successor, which can only come after this check, finds it and drops it.
  await lock.assertHeld();
  await output.publish(intentFile, staging.id);
  if (intent.hadSuccessFile) await output.removeSuccessFile(staging);
  await output.publishAll(intent.files, staging.id);
  await output.removePublished(staging, intent.removals);
  await fileSystem.pruneFolders(folder, intent.removals);
  // This is the commit point.
  await output.publish(intent.successFile, staging.id);
}

/** The save is committed, so a failure here leaves only what the next save removes. */
async function cleanUp(output: LockedFolder, intents: Intent[]): Promise<void> {
  try {
    await output.removeIntents(intents);
    await output.dropStaged();
  } catch (error) {
    // A successor cleans up by itself.
    if (hasCode(error, 'LOCK_LOST')) return;
    output.log.warn(`The save to ${output.folder} is committed, but hidden files may be left: ${messageOf(error)}`);
  }
}
