import { isAscii } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import type { RunningTask } from '../task/running-task.js';
import type { Column } from '../values/column.js';
import type { FileSplit, ScanPlan } from './plans.js';
import type { FileServices } from './services.js';

const CHUNK_BYTES = 64 * 1024;
const LF = 10;

/** Runs in a slot, and must read nothing until it is iterated. */
export function scanPartition(
  _scan: ScanPlan,
  split: unknown,
  task: RunningTask<FileServices>,
): Iterable<Column> | AsyncIterable<Column> {
  return readLines(split as FileSplit, task);
}

/** A split has the lines that begin after its start and not after its end, and the first has the first line. */
function* readLines({ path, start, end }: FileSplit, task: RunningTask<FileServices>): Generator<string[]> {
  const file = openSync(path, 'r');
  task.onEnd(() => closeSync(file));
  let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let skipping = start > 0;
  for (let position = start; position <= end;) {
    const bytes = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, position));
    if (bytes.length === 0) return;
    const lastNeeded = bytes.indexOf(LF, skipping ? 0 : Math.min(end - position, bytes.length));
    let length = (lastNeeded >= 0 ? lastNeeded : bytes.lastIndexOf(LF)) + 1;
    if (lastNeeded < 0 && bytes.length < buffer.length) length = bytes.length;
    if (length === 0) {
      buffer = Buffer.allocUnsafe(buffer.length * 2);
      continue;
    }
    position += length;
    if (!skipping) {
      const whole = bytes.subarray(0, bytes[length - 1] === LF ? length - 1 : length);
      const lines = whole.toString(isAscii(whole) ? 'latin1' : 'utf8').split('\n');
      task.count('inputBytes', length);
      task.count('inputRecords', lines.length);
      yield lines;
    }
    skipping = false;
  }
}
