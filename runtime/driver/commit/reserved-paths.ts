// S3 cannot refuse a removal that comes late, from a driver that was stopped as it sent it. So a driver notes which
// paths it is about to remove. Until it has finished, or is known to be dead, other saves give their files other names.
import type { FileSystem } from '../../shared/file-systems/file-system.js';
import { childOf, isS3, nameOf, relativePath } from '../../shared/file-systems/paths.js';
import { isKnownDead, processIdentitySchema, thisProcess } from '../../shared/file-systems/process-identity.js';
import { controlFolderOf, parseJson, SAVE_FORMAT } from '../../shared/file-systems/save-intent.js';
import { isReusableName } from '../../shared/formats/output/output-path.js';
import * as z from '../../shared/settings/zod.js';

const PREFIX = 'removing-';
const noteSchema = z.object({ format: z.int(), remover: processIdentitySchema, paths: z.array(z.string()) });

export async function whileReserved(
  fileSystem: FileSystem,
  folder: string,
  generation: number,
  removals: string[],
  remove: () => Promise<void>,
): Promise<void> {
  const paths = removals.filter((path) => isReusableName(nameOf(path))).map((path) => relativePath(folder, path));
  if (!isS3(folder) || paths.length === 0) return remove();
  const notePath = childOf(controlFolderOf(folder), PREFIX + generation);
  const note: z.infer<typeof noteSchema> = { format: SAVE_FORMAT, remover: thisProcess(), paths };
  await fileSystem.write(notePath, JSON.stringify(note));
  try {
    await remove();
  } finally {
    await fileSystem.remove([notePath]);
  }
}

/** Gives the paths that a stopped driver may still remove, and clears the notes of dead drivers. */
export async function reservedPathsOf(fileSystem: FileSystem, folder: string): Promise<string[]> {
  if (!isS3(folder)) return [];
  const entries = await fileSystem.list(controlFolderOf(folder));
  const reserved: string[][] = [];
  for (const { path } of entries.filter((entry) => nameOf(entry.path).startsWith(PREFIX))) {
    const note = noteSchema.safeParse(parseJson(await fileSystem.readIfExists(path))).data;
    if (note && !isKnownDead(note.remover)) reserved.push(note.paths);
    else await fileSystem.remove([path]);
  }
  return reserved.flat();
}
