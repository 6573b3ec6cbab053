import { pathOf, RUNTIME_FOLDER } from './files.js';

/** A place in the user's program. */
export interface CallSite {
  file: string;
  line: number;
}

const FRAME = /^\s*at (?:.*?\()?(?:async )?(.+?):(\d+):\d+\)?$/;

/** The nearest caller outside Brazier. It reads the stack as text, to which source maps have been applied. */
export function callSite(): CallSite {
  for (const frame of new Error().stack?.split('\n') ?? []) {
    const [, place, line] = FRAME.exec(frame) ?? [];
    if (place === undefined || place.startsWith('node:')) continue;
    const file = pathOf(place);
    if (!file.startsWith(RUNTIME_FOLDER)) return { file, line: Number(line) };
  }
  return { file: 'unknown', line: 0 };
}

export function formatSite({ file, line }: CallSite): string {
  return `${file.split(/[\\/]/).pop()}:${line}`;
}
