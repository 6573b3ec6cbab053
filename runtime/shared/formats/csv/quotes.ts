// This tells which line ends are inside a quoted cell, without parsing.
//
// Only a run of an odd number of quotes changes anything. At the start of a cell it opens a quoted cell, or closes the
// one that is open. Anywhere else it closes a cell or is plain text, so what follows it is certainly outside. That lets
// a task find its place in the middle of a file from the nearest such run. An escaped quote is no part of a run.
import type { WholeRecords } from '../input/window.js';
import { CR, LF, lineEnd, wholeLines } from '../input/lines.js';
import type { CsvSyntax } from './syntax.js';

const SPACE = 0x20;

/** This says whether the place after some whole lines is inside a quoted cell, going by their quotes. */
interface QuoteState {
  /** This is true if `isInside` is right no matter what came before the lines. */
  isCertain: boolean;
  /**
   * This says whether the lines end inside a quoted cell, if they begin outside. Unless it is certain, the opposite
   * also holds.
   */
  isInside: boolean;
  /** This is the offset of the last run of an odd number of quotes, or -1. */
  lastRun: number;
}

export function quoteStateOf(bytes: Buffer, syntax: CsvSyntax): QuoteState {
  const state = { isCertain: false, isInside: false, lastRun: -1 };
  if (syntax.quote === '') return state;
  const quote = syntax.quote.charCodeAt(0);
  const delimiter = syntax.delimiter.charCodeAt(0);
  const escape = syntax.escape?.charCodeAt(0);
  let endOfNextRun: number | undefined;
  for (let last = bytes.lastIndexOf(quote); last >= 0;) {
    let first = last;
    while (bytes[first - 1] === quote) first--;
    const escapedQuotes = escape !== undefined && isEscaped(bytes, first, escape) ? 1 : 0;
    if ((last - first + 1 - escapedQuotes) % 2 === 1) {
      if (state.lastRun < 0) state.lastRun = first;
      const isAfterSpace = syntax.isSpaced && bytes[first - 1] === SPACE && bytes[first - 2] === delimiter;
      const mayOpen = isAfterSpace
        ? closesCellOnLine(bytes, first, endOfNextRun, delimiter)
        : isCellEdge(bytes[first - 1], delimiter);
      if (!mayOpen) return { ...state, isCertain: true };
      state.isInside = !state.isInside;
      endOfNextRun = last + 1;
    }
    last = first === 0 ? -1 : bytes.lastIndexOf(quote, first - 1);
  }
  return state;
}

function isCellEdge(byte: number | undefined, delimiter: number): boolean {
  return byte === undefined || byte === delimiter || byte === LF || byte === CR;
}

/** This is the rule of spaces.ts, for the quotes at `start` and those that end at `end`. */
function closesCellOnLine(bytes: Buffer, start: number, end: number | undefined, delimiter: number): boolean {
  if (end === undefined) return false;
  const cell = bytes.subarray(start, end);
  if (cell.includes(LF) || cell.includes(CR)) return false;
  let after = end;
  while (bytes[after] === SPACE) after++;
  return isCellEdge(bytes[after], delimiter);
}

function isEscaped(bytes: Buffer, at: number, escape: number): boolean {
  let escapes = 0;
  while (bytes[at - escapes - 1] === escape) escapes++;
  return escapes % 2 === 1;
}

export function endsInside(lines: Buffer, syntax: CsvSyntax, startsInside = false): boolean {
  const { isCertain, isInside } = quoteStateOf(lines, syntax);
  return isCertain ? isInside : startsInside !== isInside;
}

export function wholeRecords(syntax: CsvSyntax): WholeRecords {
  return (bytes) => {
    let end = wholeLines(bytes);
    for (;;) {
      const { isInside, lastRun } = quoteStateOf(bytes.subarray(0, end), syntax);
      if (!isInside) return end;
      end = wholeLines(bytes.subarray(0, lastRun + 1));
    }
  };
}

/** Gives the offset after the end of the record that goes on at `from`, the start of a line. */
export function recordEnd(bytes: Buffer, from: number, syntax: CsvSyntax, startsInside = false): number {
  let end = from;
  let inside = startsInside;
  do {
    const start = end;
    end = lineEnd(bytes, start);
    inside = endsInside(bytes.subarray(start, end), syntax, inside);
  } while (inside && end < bytes.length);
  return end;
}
