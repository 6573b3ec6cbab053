import { fileURLToPath } from 'node:url';

/** A place in the user's program. */
export interface CallSite {
  file: string;
  line: number;
}

const RUNTIME_FOLDER = fileURLToPath(new URL('..', import.meta.url));
const FRAME = /^\s*at (?:.*?\()?(?:async )?(.+?):(\d+):\d+\)?$/;

/** The nearest caller outside Brazier. It reads the stack as text, to which source maps have been applied. */
export function callSite(): CallSite {
  for (const frame of new Error().stack?.split('\n') ?? []) {
    const [, place, line] = FRAME.exec(frame) ?? [];
    if (place === undefined || place.startsWith('node:')) continue;
    const file = place.startsWith('file:') ? fileURLToPath(place) : place;
    if (!file.startsWith(RUNTIME_FOLDER)) return { file, line: Number(line) };
  }
  return { file: 'unknown', line: 0 };
}

export function formatSite({ file, line }: CallSite): string {
  return `${file.split(/[\\/]/).pop()}:${line}`;
}
