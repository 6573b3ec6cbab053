// Tools escape the names of `key=value` folders differently, so a save compares them by their decoded values.
import { BrazierError } from '../../shared/errors.js';
import type { FileInfo } from '../../shared/file-systems/file-system.js';
import { folderColumnsOf } from '../../shared/file-systems/partition-folders.js';
import { isHidden, isPartFile, nameOf, relativePath } from '../../shared/file-systems/paths.js';

/** Gives the keys of the folders in a relative path, or undefined if one of them is no `key=value` folder. */
export function partitionKeysOf(relative: string): string[] | undefined {
  const keys = [...folderColumnsOf(`/${relative}`).keys()];
  return keys.length === relative.split('/').length - 1 ? keys : undefined;
}

/** Gives one text for all spellings of a file's partition. A save writes an empty value as null, as Hive does. */
export function partitionOf(folder: string, path: string): string {
  const columns = [...folderColumnsOf(`/${relativePath(folder, path)}`)];
  return JSON.stringify(columns.map(([key, value]) => [key, value || null]));
}

/** Gives one text for all partitions that are the same once their values are read as numbers, times or booleans. */
export function typedPartitionOf(folder: string, path: string): string {
  const values = [...folderColumnsOf(`/${relativePath(folder, path)}`).values()];
  return JSON.stringify(values.map((value) => typedValueOf(value ?? '')));
}

function typedValueOf(text: string): string {
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase();
  // The digits stay text, since a double cannot tell long ids apart.
  const number = /^(?:\+|(-))?0*(\d+)(?:\.(\d*?)0*)?$/.exec(text);
  if (number) return `${number[1] ?? ''}${number[2]}.${number[3] ?? ''}`;
  const time = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d*?)0*)?)?(?:Z|\+00(?::?00)?)?)?$/.exec(text);
  if (!time) return text;
  const [, day, minute = '00:00', second = '00', fraction = ''] = time;
  return `${day} ${minute}:${second}.${fraction}`;
}

/** Picks the files that hold the folder's rows. */
export function dataFilesAmong(folder: string, files: FileInfo[]): FileInfo[] {
  const candidates = files.filter(({ path, size }) => {
    const relative = relativePath(folder, path);
    // A link to a partition folder is listed as a file.
    const isData = size > 0 && !nameOf(path).includes('=') && !relative.split('/').some(isHidden);
    return isData && partitionKeysOf(relative) !== undefined;
  });
  const isInPartition = ({ path }: FileInfo) => relativePath(folder, path).includes('/');
  if (!candidates.some(isInPartition)) return candidates;
  // A file such as a README beside the partition folders says nothing about the layout.
  return candidates.filter((file) => isInPartition(file) || isPartFile(file.path));
}

export function refuseOtherLayout(folder: string, dataFiles: FileInfo[], partitionBy: string[]): void {
  for (const { path } of dataFiles) {
    const keys = partitionKeysOf(relativePath(folder, path))!;
    if (keys.length === partitionBy.length && keys.every((key, index) => key === partitionBy[index])) continue;
    const problem = `${folder} is ${describe(keys)}, as ${path} shows, but this save is ${describe(partitionBy)}.`;
    const advice = "Set partitionBy to match, or replace the folder with mode 'overwrite'.";
    throw new BrazierError('PARTITION_LAYOUT_CONFLICT', `${problem} ${advice}`);
  }
}

function describe(keys: string[]): string {
  return keys.length === 0 ? 'not partitioned' : `partitioned by ${keys.join(', ')}`;
}
