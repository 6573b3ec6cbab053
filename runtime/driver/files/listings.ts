// A job that merges rows into a table reads that table. So its rerun after a crash must not be stopped by the save that
// the crash has cut short.
import { UnfinishedSaveError } from '../../shared/file-systems/consistent-listing.js';
import { fileSystemFor } from '../../shared/file-systems/file-system.js';
import { listInputs, type InputPaths } from '../../shared/file-systems/list-inputs.js';
import type { InputFile } from '../../shared/file-systems/partition-folders.js';
import { isDenied } from '../../shared/file-systems/s3-errors.js';
import { readIntents } from '../../shared/file-systems/save-intent.js';
import type { Driver } from '../application/driver.js';
import type { Engine } from '../engine/engine.js';

/** Lists a reader's files. It first settles any `overwritePartitions` among them that is unfinished. */
export async function listForReading(driver: Driver, paths: InputPaths, signal?: AbortSignal): Promise<InputFile[]> {
  const recovered = new Set<string>();
  for (;;) {
    try {
      return await listInputs(paths, driver.application.settings);
    } catch (error) {
      const isRecoverable = error instanceof UnfinishedSaveError && error.mode === 'overwritePartitions';
      if (!isRecoverable || recovered.has(error.folder)) throw error;
      recovered.add(error.folder);
      await recoverSave(driver, error.folder, signal).catch((failure: unknown) => {
        // A reader may have no right to change the folder.
        throw isDenied(failure) ? error : failure;
      });
    }
  }
}

/** A query lists its files before its save takes the lock, so a save that may read its own folder calls this first. */
export function recoverBeforeReading({ driver, scopes }: Engine, folder: string): Promise<void> {
  return scopes.perform(async ({ signal }) => {
    const intents = await readIntents(await fileSystemFor(folder, driver.application.settings), folder);
    if (intents.length > 0) await recoverSave(driver, folder, signal);
  });
}

async function recoverSave({ application, log, stopSignal }: Driver, folder: string, signal?: AbortSignal) {
  const { withLockedFolder } = await import('../commit/take-over.js');
  const { describeRecovery } = await import('../commit/recover.js');
  await withLockedFolder(folder, { application, log, signals: [signal, stopSignal] }, async ({ recoveries }) => {
    for (const recovery of recoveries) log.warn(describeRecovery(folder, recovery));
  });
}
