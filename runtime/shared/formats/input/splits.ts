// This cuts files into partitions. Each of the three ways is Spark's, so that partition counts are the same.
import type { Settings } from '../../settings/settings.js';
import type { FileInfo } from '../../file-systems/file-system.js';
import { WHOLE_FILE, type FileRange, type ScanPlan } from '../../file-options/plans.js';
import { isCompressed } from '../compression/compression.js';
import { readsAsUtf8 } from './encodings.js';
import { refuseByName } from './file-kinds.js';

/** Hadoop lets the last split be this much larger, so as to leave no sliver. */
const SLOP = 1.1;

export function planSplits(
  scan: ScanPlan,
  files: FileInfo[],
  minPartitions: number,
  settings: Settings,
): FileRange[][] {
  for (const { path } of files) refuseByName(path, scan.format);
  const maxBytes = settings['spark.files.maxPartitionBytes'];
  const canCut = ({ path }: FileInfo) => !isCompressed(path) && !readsAsUtf8(scan);
  const share = (openCost: number) => files.reduce((sum, { size }) => sum + size + openCost, 0) / minPartitions;
  switch (scan.format) {
    case 'text':
    case 'object': {
      const size = Math.min(Math.floor(share(0)), settings['spark.files.blockSize'], maxBytes);
      return files.flatMap((file) => (canCut(file) ? cut(file, size, SLOP) : [whole(file)])).map((range) => [range]);
    }
    case 'wholeText':
    case 'binary':
      return fill(files.map(whole), Math.min(Math.ceil(share(0)), maxBytes));
    default: {
      const openCost = settings['spark.files.openCostInBytes'];
      const size = Math.min(Math.ceil(share(openCost)), maxBytes);
      // Spark makes no partition smaller than the cost of opening a file, but here `minPartitions` comes first.
      const cutSize = minPartitions > 1 ? Math.min(size, Math.ceil(share(0))) : size;
      const ranges = files.flatMap((file) => (canCut(file) ? cut(file, cutSize, 1) : [whole(file)]));
      return pack(ranges, size, openCost);
    }
  }
}

function whole(file: FileInfo): FileRange {
  return { ...file, start: 0, end: WHOLE_FILE };
}

function cut(file: FileInfo, wanted: number, slop: number): FileRange[] {
  const size = Math.max(1, wanted);
  const ranges: FileRange[] = [];
  let start = 0;
  for (; (file.size - start) / size > slop; start += size) ranges.push({ ...file, start, end: start + size });
  ranges.push({ ...file, start, end: file.size });
  return ranges;
}

function lengthOf({ start, end, size }: FileRange): number {
  return Math.min(end, size) - start;
}

/** Ends a partition once it has reached the size. */
function fill(ranges: FileRange[], size: number): FileRange[][] {
  const partitions: FileRange[][] = [];
  let held = Infinity;
  for (const range of ranges) {
    if (held >= Math.max(1, size)) {
      partitions.push([]);
      held = 0;
    }
    partitions.at(-1)!.push(range);
    held += lengthOf(range);
  }
  return partitions;
}

/** Ends a partition before it passes the size. Unlike Spark, it keeps the files in order. */
function pack(ranges: FileRange[], size: number, openCost: number): FileRange[][] {
  const partitions: FileRange[][] = [];
  let held = Infinity;
  for (const range of ranges) {
    if (range.start > 0 || held + lengthOf(range) > size) {
      partitions.push([]);
      held = 0;
    }
    partitions.at(-1)!.push(range);
    held += lengthOf(range) + openCost;
  }
  return partitions;
}
