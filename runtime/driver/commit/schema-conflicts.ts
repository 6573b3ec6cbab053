import { BrazierError, messageOf } from '../../shared/errors.js';
import { concurrently } from '../../shared/file-systems/concurrently.js';
import type { FileInfo, FileSystem, StagedFile } from '../../shared/file-systems/file-system.js';
import { nameOf } from '../../shared/file-systems/paths.js';

/**
 * This bounds what an append costs, however many came before it. Readers compare the types of all the files that they
 * read, so a conflict that is missed here is an error there.
 */
const MAX_FOOTERS = 64;
const PARQUET_NAME = /\.(parquet|parq|pq)$/i;

/** Refuses Parquet files that give a column another type than the folder's files do. Columns may come and go. */
export async function refuseSchemaConflict(fileSystem: FileSystem, existing: FileInfo[], added: StagedFile[]) {
  const addedTypes = new Map(added.flatMap(({ columnTypes }) => columnTypes ?? []));
  if (addedTypes.size === 0 || existing.length === 0) return;
  const { columnTypesOfFile } = await import('../../shared/formats/output/column-types.js');
  await concurrently(sampleOf(existing), async (file) => {
    const types = await columnTypesOfFile(fileSystem, file).catch((error: unknown) => {
      if (error instanceof BrazierError) throw error;
      // A part file of another format has no types that could conflict.
      if (!PARQUET_NAME.test(file.path)) return [];
      throw conflict(`${file.path} is no readable Parquet file (${messageOf(error)}), so Parquet cannot be added.`);
    });
    for (const [column, type] of types) {
      const addedType = addedTypes.get(column) ?? type;
      if (addedType === type) continue;
      const problem = `Column ${column} has the type ${type} in ${file.path}, and ${addedType} in this save.`;
      throw conflict(`The Parquet schemas conflict. ${problem} Convert the values, or give a schema that matches.`);
    }
  });
}

function conflict(problem: string): BrazierError {
  return new BrazierError('SCHEMA_CONFLICT', `${problem} To replace the folder, use mode 'overwrite'.`);
}

/** The files of one save share a schema. So one file of each save is taken first, and then others, evenly spread. */
function sampleOf(files: FileInfo[]): FileInfo[] {
  // A file such as a README is no Parquet file, and does not claim to be one.
  const parts = files.filter(({ path }) => PARQUET_NAME.test(path) || /^part-|^[\d_]+$/i.test(nameOf(path)));
  const onePerSave = new Map(parts.map((file) => [nameOf(file.path).replace(/^part-[\d.]+/, ''), file]));
  const first = spread([...onePerSave.values()], MAX_FOOTERS);
  return [...new Set([...first, ...spread(parts, MAX_FOOTERS - first.length)])];
}

function spread<T>(items: T[], count: number): T[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)]);
}
