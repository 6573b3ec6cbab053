import type { Column } from '../values/column.js';
import type { FileTask } from './file-task.js';
import type { FileRange, ScanPlan } from './plans.js';
import { readLines } from './text/read-lines.js';
import { readWholeFile, readWholeText } from './text/read-whole.js';

export type RangeReader = (range: FileRange) => Iterable<unknown[]>;

/** Runs in a slot. It loads the format's code, and reads nothing until the result is iterated. */
export async function scanPartition(scan: ScanPlan, split: unknown, task: FileTask): Promise<Iterable<Column>> {
  return readRanges(await readerOf(scan, task), split as FileRange[], task);
}

async function readerOf(scan: ScanPlan, task: FileTask): Promise<RangeReader> {
  switch (scan.format) {
    case 'text':
      return (range) => readLines(range, scan.encoding, task);
    case 'wholeText':
      return (range) => [[readWholeText(range, scan.encoding, task)]];
    case 'binary':
      return (range) => [[readWholeFile(range, task)]];
    default:
      throw new Error(`Executors cannot read ${scan.format}.`);
  }
}

function* readRanges(read: RangeReader, ranges: FileRange[], task: FileTask): Generator<Column> {
  for (const range of ranges) {
    for (const records of read(range)) {
      task.count('inputRecords', records.length);
      if (records.length > 0) yield records;
    }
  }
}
