// The folder of a Delta, Iceberg or Hudi table also holds deleted and replaced rows. Only its log tells which count.
import { BrazierError } from '../errors.js';
import type { Entry, FileSystem } from './file-system.js';
import { childOf, nameOf, parentOf } from './paths.js';

const FORMATS_BY_MARKER = new Map([
  ['_delta_log', 'a Delta'],
  ['.hoodie', 'a Hudi'],
  ['.hoodie_partition_metadata', 'a Hudi'],
  ['.hoodie_partition_metadata.parquet', 'a Hudi'],
]);
const ICEBERG_FOLDER = 'metadata';
const ICEBERG_FILE = /\.metadata\.json(\.gz)?$/;

/** Throws if a folder's children show that it is a table. */
export async function refuseTable(fileSystem: FileSystem, folder: string, children: Entry[]): Promise<void> {
  for (const { path, isFolder } of children) {
    const format = FORMATS_BY_MARKER.get(nameOf(path));
    if (format) throw tableError(folder, format);
    if (isFolder && nameOf(path) === ICEBERG_FOLDER) {
      const files = await fileSystem.list(path);
      if (files.some((file) => ICEBERG_FILE.test(file.path))) throw tableError(folder, 'an Iceberg');
    }
  }
}

/** Throws if a folder is a partition of a Delta or Iceberg table, or the `data` folder of an Iceberg table. */
export async function refusePartOfTable(fileSystem: FileSystem, folder: string): Promise<void> {
  let top = folder;
  while (nameOf(top).includes('=')) top = parentOf(top);
  const markers: string[] = [];
  if (top !== folder) markers.push(childOf(top, '_delta_log'));
  if (nameOf(top) === 'data' && parentOf(top) !== 's3:/') markers.push(childOf(parentOf(top), ICEBERG_FOLDER));
  for (const marker of markers) {
    // The user may be allowed to read the given folder alone.
    const entry = await fileSystem.stat(marker).catch(() => undefined);
    if (entry) await refuseTable(fileSystem, parentOf(marker), [entry]);
  }
}

function tableError(folder: string, format: string): BrazierError {
  const problem = `${folder} belongs to ${format} table, whose files may hold deleted and replaced rows.`;
  const advice = `Export the table to plain files. To read every file as it is, use a glob such as ${folder}/**/*.parquet.`;
  return new BrazierError('BAD_FILE', `${problem} ${advice}`);
}
