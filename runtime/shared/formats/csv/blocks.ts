// This gives the whole records of one range of a CSV file, many at a time. As with lines, a range has the records that
// begin after its start and not after its end.
import { lineEnd, wholeLines } from '../input/lines.js';
import type { TextInput } from '../input/text-input.js';
import type { Window } from '../input/window.js';
import { endsInside, quoteStateOf, recordEnd, wholeRecords } from './quotes.js';
import type { CsvSyntax } from './syntax.js';

const FIRST_LOOK_BACK = 64 * 1024;

/** `atData` stands at the file's first record. */
export function* recordBlocks(input: TextInput, atData: Window, syntax: CsvSyntax, multiLine: boolean) {
  const { start, end } = input.range;
  const dataStart = atData.position;
  const hasFirstRecord = start === 0 || start < dataStart;
  const window = hasFirstRecord ? atData : input.openAfter(start);
  try {
    if (!hasFirstRecord && multiLine && isInsideCell(input, dataStart, window.position, syntax)) {
      skipRestOfRecord(window, syntax);
    }
    const lengthOfWhole = multiLine ? wholeRecords(syntax) : wholeLines;
    while (window.position <= end) {
      const offset = window.position;
      let bytes = window.peek(lengthOfWhole);
      if (bytes.length === 0) return;
      if (end - offset < bytes.length) {
        const afterLine = lineEnd(bytes, end - offset);
        const isOpen = multiLine && endsInside(bytes.subarray(0, afterLine), syntax);
        bytes = bytes.subarray(0, isOpen ? recordEnd(bytes, afterLine, syntax, true) : afterLine);
      }
      window.consume(bytes.length);
      input.task.count('inputBytes', bytes.length);
      yield { bytes, offset };
    }
  } finally {
    window.close();
  }
}

function skipRestOfRecord(window: Window, syntax: CsvSyntax): void {
  for (let inside = true; inside;) {
    const lines = window.peek(wholeLines);
    if (lines.length === 0) return;
    const length = recordEnd(lines, 0, syntax, true);
    inside = endsInside(lines.subarray(0, length), syntax, true);
    window.consume(length);
  }
}

/** Tells whether the line at `offset` continues a quoted cell. It looks back only as far as it takes to be certain. */
function isInsideCell(input: TextInput, dataStart: number, offset: number, syntax: CsvSyntax): boolean {
  const limit = input.maxRecordBytes + FIRST_LOOK_BACK;
  for (let back = FIRST_LOOK_BACK; ; back = back < limit ? Math.min(back * 64, limit) : back * 4) {
    const fromStart = offset - back <= dataStart;
    const window = fromStart ? input.open(dataStart, offset) : input.openAfter(offset - back, offset);
    let certain = fromStart;
    let inside = false;
    let sawQuotes = false;
    while (window.position < offset) {
      const lines = window.peek(wholeLines).subarray(0, offset - window.position);
      if (lines.length === 0) break;
      const state = quoteStateOf(lines, syntax);
      inside = state.isCertain ? state.isInside : inside !== state.isInside;
      certain ||= state.isCertain;
      sawQuotes ||= state.lastRun >= 0;
      window.consume(lines.length);
    }
    window.close();
    // A cell that opened before all this is too long, and fails the task that reads it.
    if (certain || (!sawQuotes && back >= limit)) return inside;
  }
}
