// This reads text whose records end with a separator that the user gave as `lineSep`.
//
// A separator can overlap itself: `a%%%b` has `%%` at two offsets, and only the first counts. A task that starts in
// the middle of a file cannot tell which, so ranges meet only at an occurrence that no earlier one overlaps.
import type { FileRange } from '../../file-options/plans.js';
import type { FileTask } from '../access/file-task.js';
import { decodeOrWarn, TextInput } from '../input/text-input.js';

const SEARCH_BYTES = 64 * 1024;

export function* readSeparated(
  range: FileRange,
  encoding: string,
  lineSep: string,
  task: FileTask,
): Generator<string[]> {
  const input = new TextInput(range, encoding, task, { lenient: true, asUtf8: true });
  const separator = Buffer.from(lineSep);
  const start = range.start === 0 ? 0 : boundaryAfter(input, range.start, separator);
  const end = range.end >= range.size ? Infinity : boundaryAfter(input, range.end, separator);
  if (start >= end) return;
  const window = input.open(start);
  try {
    while (window.position < end) {
      const bytes = window.peek((ahead) => wholeRecords(ahead, separator)).subarray(0, end - window.position);
      if (bytes.length === 0) return;
      window.consume(bytes.length);
      task.count('inputBytes', bytes.length);
      const records = decodeOrWarn(bytes, input.encoding, range.path, task).split(lineSep);
      if (records.at(-1) === '') records.pop();
      yield records;
    }
  } finally {
    window.close();
  }
}

/** Gives the offset after the first separator from `offset` on that no earlier one overlaps, or Infinity. */
function boundaryAfter(input: TextInput, offset: number, separator: Buffer): number {
  const window = input.openWithBom(Math.max(0, offset - separator.length), offset);
  const size = SEARCH_BYTES + 2 * separator.length;
  try {
    for (let from = offset - window.position; ; from = separator.length) {
      const bytes = window.look(size);
      let at = bytes.indexOf(separator, from);
      while (at >= 0 && isOverlapped(bytes, at, separator)) at = bytes.indexOf(separator, at + 1);
      if (at >= 0) return window.position + at + separator.length;
      if (bytes.length < size) return Infinity;
      window.consume(SEARCH_BYTES);
    }
  } finally {
    window.close();
  }
}

function isOverlapped(bytes: Buffer, at: number, separator: Buffer): boolean {
  return bytes.subarray(Math.max(0, at - separator.length + 1), at + separator.length - 1).includes(separator);
}

/** Gives the length of the whole records in bytes that begin with a record. */
function wholeRecords(bytes: Buffer, separator: Buffer): number {
  let at = bytes.lastIndexOf(separator);
  while (at > 0 && isOverlapped(bytes, at, separator)) at = bytes.lastIndexOf(separator, at - 1);
  let end = 0;
  while (at >= 0) {
    end = at + separator.length;
    at = bytes.indexOf(separator, end);
  }
  return end;
}
