import { z } from 'zod';
import { readableLine } from '../../runtime/shared/log/readable.js';

const ownRecord = z.looseObject({ level: z.string(), time: z.string(), msg: z.string(), application: z.string() });

/** A prompt and a progress bar each go to the start of their line and erase it, before they are drawn again. */
const ERASURES = ['\x1b[1G\x1b[0J', '\x1b[J'];
/** Of several bars, all but the last end their line, and are erased from a later one. */
const PROGRESS_BAR = /^Stage \d+ .*[█░] +[\d,]+\/[\d,]+, \d+ running\r?$/;

/** A shell's log holds all that its terminal was sent. This gives what stayed of a line, or undefined if nothing did. */
export function withoutRedraws(line: string): string | undefined {
  let rest = line;
  for (const erasure of ERASURES) rest = rest.split(erasure).at(-1)!;
  return PROGRESS_BAR.test(rest) ? undefined : rest;
}

/** In a pod, Brazier logs JSON for collectors. This makes it text again, and leaves the program's own lines alone. */
export function shownLine(line: string): string {
  if (!line.startsWith('{"level":')) return line;
  try {
    return readableLine({ ...ownRecord.parse(JSON.parse(line)), application: undefined }, process.stdout.hasColors?.());
  } catch {
    return line;
  }
}
