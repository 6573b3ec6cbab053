import { BoundedCache } from '../bounded-cache.js';
import { isUserFile, pathOf, RUNTIME_FOLDER } from '../program/files.js';

/** A call site is a place in the user's program. */
export interface CallSite {
  file: string;
  line: number;
}

const FRAME = /^\s*at (?:.*?\()?(?:async )?(.+?):(\d+):\d+\)?$/;

/** A loop of small jobs has the same few stacks again and again. */
const sitesByStack = new BoundedCache<string | undefined, CallSite>(200);
let siteOfCommand: CallSite | undefined;

/** `brazier sql` runs no program of the user's, so it says which statement the calls that follow are for. */
export function attributeCallsTo(site: CallSite): void {
  siteOfCommand = site;
}

/** Returns the nearest caller outside Brazier. It reads the stack as text, to which source maps have been applied. */
export function callSite(): CallSite {
  if (siteOfCommand) return siteOfCommand;
  const { stack } = new Error();
  const isOutside = (file: string) => !file.startsWith(RUNTIME_FOLDER);
  return { ...sitesByStack.get(stack, () => firstSiteIn(stack, isOutside) ?? { file: 'unknown', line: 0 }) };
}

/** Returns the line of the user's own files that is nearest to where an error was made. */
export function siteOfError({ stack }: { stack?: string }): CallSite | undefined {
  return firstSiteIn(stack, isUserFile);
}

function firstSiteIn(stack: string | undefined, isWanted: (file: string) => boolean): CallSite | undefined {
  for (const frame of stack?.split('\n') ?? []) {
    const [, place, line] = FRAME.exec(frame) ?? [];
    if (place === undefined || place.startsWith('node:')) continue;
    const file = pathOf(place);
    if (isWanted(file)) return { file, line: Number(line) };
  }
  return undefined;
}

export function formatSite({ file, line }: CallSite): string {
  return `${file.split(/[\\/]/).pop()}:${line}`;
}
