// Tells which line ends are inside a quoted cell, without parsing.
//
// Only a run of an odd number of quotes changes anything. At the start of a cell it opens a quoted cell, or closes the
// one that is open. Anywhere else it closes a cell or is plain text, so what follows it is certainly outside. That lets
// a task find its place in the middle of a file from the nearest such run.
import type { Cut } from '../input/window.js';
import { CR, LF, lineEnd, wholeLines } from '../input/lines.js';

const QUOTE = 34;

/** What some whole lines do to the state before them. */
export interface Effect {
  /** They decide the state, whatever it was. */
  settles: boolean;
  /** The state is flipped: from outside if they settle it. */
  flips: boolean;
  /** The offset of the last odd run, or -1. */
  lastRun: number;
}

export function effectOf(bytes: Buffer, delimiter: number): Effect {
  const effect = { settles: false, flips: false, lastRun: -1 };
  for (let last = bytes.lastIndexOf(QUOTE); last >= 0;) {
    let first = last;
    while (bytes[first - 1] === QUOTE) first--;
    if ((last - first) % 2 === 0) {
      if (effect.lastRun < 0) effect.lastRun = first;
      const before = first === 0 ? LF : bytes[first - 1];
      if (before !== delimiter && before !== LF && before !== CR) return { ...effect, settles: true };
      effect.flips = !effect.flips;
    }
    last = first === 0 ? -1 : bytes.lastIndexOf(QUOTE, first - 1);
  }
  return effect;
}

export function endsInside(lines: Buffer, delimiter: number, startsInside = false): boolean {
  const { settles, flips } = effectOf(lines, delimiter);
  return settles ? flips : startsInside !== flips;
}

export function wholeRecords(delimiter: number): Cut {
  return (bytes) => {
    let end = wholeLines(bytes);
    for (;;) {
      const { flips, lastRun } = effectOf(bytes.subarray(0, end), delimiter);
      if (!flips) return end;
      end = wholeLines(bytes.subarray(0, lastRun + 1));
    }
  };
}

/** The offset after the end of the record that goes on at `from`, the start of a line. */
export function recordEnd(bytes: Buffer, from: number, delimiter: number, startsInside = false): number {
  let end = from;
  let inside = startsInside;
  do {
    const start = end;
    end = lineEnd(bytes, start);
    inside = endsInside(bytes.subarray(start, end), delimiter, inside);
  } while (inside && end < bytes.length);
  return end;
}
