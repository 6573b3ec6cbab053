import { crc32 } from 'node:zlib';
import { BrazierError } from '../errors.js';
import type { Settings } from '../settings/settings.js';
import type { SharedStore } from '../store/shared-store.js';
import { openFiles } from './files.js';
import { partFile, type Part } from './format.js';
import { describePlace, type Place } from './place.js';
import type { CheckpointPlan } from './plans.js';

/** Gives the checkpoint work that runs on an executor's I/O thread. */
export function checkpointServices(store: SharedStore, settings: Settings) {
  return {
    async putCheckpointChunk(place: Place, file: string, bytes: Uint8Array): Promise<Part['chunks'][number]> {
      const chunk = { file, crc32: crc32(bytes) };
      await (await openFiles(place, store, settings)).put(file, bytes);
      return chunk;
    },

    async *readCheckpoint({ place, id }: CheckpointPlan, partition: number, part: Part): AsyncGenerator<Uint8Array> {
      const files = await openFiles(place, store, settings);
      for (const chunk of part.chunks) {
        const bytes = await files.get(chunk.file);
        if (bytes && crc32(bytes) === chunk.crc32) {
          yield bytes;
          continue;
        }
        // The part is removed, because every later run would otherwise trust the damaged chunk and fail too.
        if (bytes) await files.remove(partFile(id, partition));
        const problem = `Partition ${partition} of the checkpoint ${describePlace(place)} is ${bytes ? 'corrupt' : 'gone'}`;
        const advice = place.kind === 'shared' ? ' To keep checkpoints outside Redis, set spark.checkpoint.dir.' : '';
        throw new BrazierError(
          'CHECKPOINT_LOST',
          `${problem}, and cannot be computed again in this run. Run the program again.${advice}`,
        );
      }
    },
  };
}

export type CheckpointServices = ReturnType<typeof checkpointServices>;
