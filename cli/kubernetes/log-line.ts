import { z } from 'zod';
import { readableLine } from '../../runtime/shared/log/readable.js';

const ownRecord = z.looseObject({ level: z.string(), time: z.string(), msg: z.string(), application: z.string() });

/** In a pod, Brazier logs JSON for collectors. This makes it text again, and leaves the program's own lines alone. */
export function shownLine(line: string): string {
  if (!line.startsWith('{"level":')) return line;
  try {
    return readableLine({ ...ownRecord.parse(JSON.parse(line)), application: undefined }, process.stdout.hasColors?.());
  } catch {
    return line;
  }
}
