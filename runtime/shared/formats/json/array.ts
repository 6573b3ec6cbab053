// A file that holds one array is read item by item, by the task that has its start.
import { BrazierError } from '../../errors.js';
import { withoutCompressionExtension } from '../compression/compression.js';
import type { TextInput } from '../input/text-input.js';
import type { Window } from '../input/window.js';

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
const LONGEST_FIRST_LINE = 1024 * 1024;
// In files with these names, one line that is an array is one record.
const LINES_BY_NAME = /(\.(jsonl|ndjson)|\/part-[^/]*)$/i;

export interface Item {
  bytes: Buffer;
  offset: number;
}

/** Tells an array from JSON Lines, whose records may be arrays too. */
export function holdsOneArray(path: string, window: Window): boolean {
  if (!window.look(4096).toString('latin1').trimStart().startsWith('[')) return false;
  const head = window.look(LONGEST_FIRST_LINE);
  const inside = head.subarray(head.indexOf(OPEN_ARRAY) + 1);
  const end = itemEnds(inside).at(-1) ?? 0;
  if (/[\r\n]/.test(inside.toString('latin1', 0, end))) return true;
  const isFirstOfSeveral = inside[end - 1] === CLOSE_ARRAY && /^[ \t]*[\r\n]\s*\S/.test(inside.toString('latin1', end));
  return !isFirstOfSeveral && !LINES_BY_NAME.test(withoutCompressionExtension(path));
}

/** Gives the offsets after each comma between items, and after the bracket that closes the array. */
function itemEnds(bytes: Buffer): number[] {
  const ends: number[] = [];
  let depth = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
    else if (depth === 0 && byte === CLOSE_ARRAY) return [...ends, at + 1];
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if (depth === 0 && byte === COMMA) ends.push(at + 1);
  }
  return ends;
}

export function* arrayItems(input: TextInput, window: Window): Generator<Item[]> {
  const fail = (problem: string) => new BrazierError('BAD_FILE', `${input.placeOf(window.position)}: ${problem}`);
  window.consume(window.look(4096).indexOf(OPEN_ARRAY) + 1);
  for (let closed = false; !closed;) {
    const offset = window.position;
    const bytes = window.peek((ahead) => itemEnds(ahead).at(-1) ?? 0);
    const ends = itemEnds(bytes);
    if (ends.length === 0) throw fail('The file ends before its array does.');
    const length = ends.at(-1)!;
    closed = bytes[length - 1] === CLOSE_ARRAY;
    window.consume(length);
    input.task.count('inputBytes', length);
    yield ends.map((end, i) => {
      let start = ends[i - 1] ?? 0;
      while (start < end - 1 && bytes[start] <= 32) start++;
      return { bytes: bytes.subarray(start, end - 1), offset: offset + start };
    });
  }
  for (let rest = window.look(4096); rest.length > 0; rest = window.look(4096)) {
    if (/\S/.test(rest.toString('latin1'))) throw fail('More follows the array. If it is JSON Lines, name it .jsonl.');
    window.consume(rest.length);
  }
}
