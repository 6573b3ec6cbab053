// A folder may hold several formats, which a program reads apart with globs. So a save that mixes them only warns, and
// it is the readers that refuse the files of another format.
import type { FileInfo } from '../../shared/file-systems/file-system.js';
import { isPartFile } from '../../shared/file-systems/paths.js';
import type { SaveRequest } from './save.js';

const formatOf = (name: string) => /\.(csv|json|parquet)(\.gz)?$/.exec(name)?.[1];

export function warnOfOtherFormat({ folder, extension, log }: SaveRequest, remaining: FileInfo[]): void {
  const format = formatOf(extension);
  if (format === undefined) return;
  const hasOtherFormat = (path: string) => formatOf(path) !== undefined && formatOf(path) !== format;
  const other = remaining.find(({ path }) => isPartFile(path) && hasOtherFormat(path));
  if (other === undefined) return;
  const problem = `This save adds ${extension} files beside ${other.path}, so no reader can read the whole folder.`;
  log.warn(`${problem} Read each format with a glob, such as ${folder}/**/*${extension}.`);
}
