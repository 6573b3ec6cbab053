import type { FileInfo, FileSystem } from '../file-systems/file-system.js';
import { isHidden, nameOf } from '../file-systems/paths.js';
import { areIntact, FILE_ENDING, MAX_HEADER_BYTES, parseIndex } from './file-format.js';
import { overlap, rangeNamed, type HashRange, type MemoPart } from './hash-ranges.js';

/** A piece is the entries of one file that may be in the range, or the path of a file that is damaged. */
export type MemoPiece = Uint8Array | { damagedFile: string };

const FILES_AT_ONCE = 4;

export async function* readMemoPart(fileSystem: FileSystem, { folder, range }: MemoPart): AsyncGenerator<MemoPiece> {
  for (const child of await fileSystem.list(folder)) {
    const storedRange = child.isFolder ? rangeNamed(nameOf(child.path)) : undefined;
    if (!storedRange || !overlap(storedRange, range)) continue;
    const needsAll = range.first <= storedRange.first && storedRange.last <= range.last;
    const children = await fileSystem.list(child.path);
    const files = children.filter(({ path }) => path.endsWith(FILE_ENDING) && !isHidden(path));
    while (files.length > 0) {
      const next = files.splice(0, FILES_AT_ONCE);
      yield* await Promise.all(next.map((file) => readNewestVersion(fileSystem, file, range, needsAll)));
    }
  }
}

/** A task that is still running replaces its small file with a longer one, perhaps in the middle of this read. */
async function readNewestVersion(
  fileSystem: FileSystem,
  file: FileInfo,
  range: HashRange,
  needsAll: boolean,
): Promise<MemoPiece> {
  const [read] = await Promise.allSettled([readBlocks(fileSystem, file, range, needsAll)]);
  if (read.status === 'fulfilled' && read.value) return read.value;
  const now = await fileSystem.statFile(file.path);
  if (!now) return new Uint8Array();
  if (now.version !== file.version || now.size !== file.size) {
    return readNewestVersion(fileSystem, now, range, needsAll);
  }
  if (read.status === 'rejected') throw read.reason;
  return { damagedFile: file.path };
}

/** Resolves to the blocks that overlap the range, or to undefined if the file is damaged. */
async function readBlocks(
  fileSystem: FileSystem,
  file: FileInfo,
  range: HashRange,
  needsAll: boolean,
): Promise<Uint8Array | undefined> {
  const head = await readBytes(fileSystem, file, 0, needsAll ? file.size : MAX_HEADER_BYTES);
  const blocks = parseIndex(head, file.path)?.filter((block) => overlap(block, range));
  if (!blocks) return undefined;
  if (blocks.length === 0) return new Uint8Array();
  const { start } = blocks[0];
  const { end } = blocks.at(-1)!;
  const bytes = end <= head.length ? head.subarray(start, end) : await readBytes(fileSystem, file, start, end);
  return areIntact(blocks, bytes) ? bytes : undefined;
}

async function readBytes(fileSystem: FileSystem, file: FileInfo, start: number, end: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  if (start < file.size) {
    for await (const chunk of fileSystem.read(file, start, Math.min(end, file.size))) chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
