import type { Column } from '../values/column.js';
import type { FileTask } from './access/file-task.js';
import { loadDecompressors } from './compression/decompress.js';
import { BadRecords } from './input/bad-records.js';
import type { FileRange, ScanPlan, Skipping } from '../file-options/plans.js';
import type { RangeReader } from './input/range-reader.js';
import { readLines } from './text/read-lines.js';
import { readSeparated } from './text/read-separated.js';
import { readWholeFile, readWholeText } from './text/read-whole.js';

/** This runs in a slot. It loads the format's code, and reads nothing until the result is iterated. */
export async function scanPartition(scan: ScanPlan, split: unknown, task: FileTask): Promise<Iterable<Column>> {
  const ranges = split as FileRange[];
  if (scan.format !== 'binary') await loadDecompressors(ranges);
  return readRanges(await readerOf(scan, ranges, task), ranges, task);
}

async function readerOf(scan: ScanPlan, [first]: FileRange[], task: FileTask): Promise<RangeReader> {
  const badRecords = (skipping?: Skipping) => new BadRecords(skipping, `${first.path} ${first.start}`, task);
  switch (scan.format) {
    case 'text': {
      const { encoding, lineSep } = scan;
      return (range) =>
        lineSep === undefined ? readLines(range, encoding, task) : readSeparated(range, encoding, lineSep, task);
    }
    case 'wholeText':
      return (range) => [[readWholeText(range, scan.encoding, task)]];
    case 'binary':
      return (range) => [[readWholeFile(range, task)]];
    case 'object': {
      const { readObjects } = await import('./object/read.js');
      return (range) => readObjects(range, task);
    }
    case 'csv': {
      const { readCsv } = await import('./csv/read.js');
      const bad = badRecords(scan.skipping);
      return (range) => readCsv(range, scan, bad, task);
    }
    case 'json':
      return (await import('./json/read.js')).jsonReader(scan, badRecords(scan.skipping), task);
    case 'parquet': {
      const { readParquet } = await import('./parquet/read.js');
      return (range) => readParquet(range, scan, task);
    }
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
