// This cuts a range of a JSON file into the text of its records, whether the file has lines or one array.
import { BrazierError } from '../../errors.js';
import type { FileRange } from '../../file-options/plans.js';
import type { FileTask } from '../access/file-task.js';
import { RecordProblem, type BadRecords } from '../input/bad-records.js';
import { ENCODING_ADVICE, hasAsciiLookalikes, notInEncoding } from '../input/encodings.js';
import { lineEnd, splitLines } from '../input/lines.js';
import { TextInput } from '../input/text-input.js';
import type { Window } from '../input/window.js';
import { arrayItems, holdsOneArray, type Item } from './array.js';
import { mayHoldLongIntegers } from './parse.js';

/** It has some whole lines, or some items of the file's array. Its bytes are valid until the next block is read. */
export type JsonBlock = { input: TextInput } & ({ lines: Item; items?: never } | { items: Item[]; lines?: never });

/** It turns the text of one record into a value, and throws a RecordProblem if the record is bad. */
export type RecordParser<T> = (json: string, mayHaveLongIntegers: boolean) => T;

export function* jsonBlocks(range: FileRange, encoding: string, task: FileTask): Generator<JsonBlock> {
  const input = new TextInput(range, encoding, task);
  const window = input.open(0, range.start === 0 ? range.end : 0);
  try {
    if (holdsOneArray(range.path, window)) {
      if (range.start === 0) yield* arrayBlocks(input, encoding, window);
      return;
    }
    if (/^\s*\{[ \t]*[\r\n]/.test(window.look(64).toString('latin1'))) {
      const advice = 'Put each record on a line, or all in one array. For one value a file, use wholeTextFiles.';
      throw new BrazierError('BAD_FILE', `${range.path} has an object that spans lines. ${advice}`);
    }
    for (const lines of input.lineBlocks(window)) yield { input, lines };
  } finally {
    window.close();
  }
}

function* arrayBlocks(opened: TextInput, encoding: string, atStart: Window): Generator<JsonBlock> {
  const { range, task } = opened;
  const reopens = hasAsciiLookalikes(encoding);
  const input = reopens ? new TextInput(range, encoding, task, { asUtf8: true }) : opened;
  const window = reopens ? input.open(0, range.size) : atStart;
  try {
    for (const items of arrayItems(input, window)) yield { input, items };
  } finally {
    window.close();
  }
}

export function parseBlock<T>({ input, lines, items }: JsonBlock, bad: BadRecords, parse: RecordParser<T>): T[] {
  if (items) return parseItems(input, items, bad, parse);
  const text = input.decode(lines.bytes);
  if (text === undefined) return parseItems(input, linesIn(lines), bad, parse);
  const mayHaveLongIntegers = mayHoldLongIntegers(text);
  const texts = splitLines(text);
  const records: T[] = [];
  let places: Item[] | undefined;
  for (let i = 0; i < texts.length; i++) {
    try {
      // Trimming also takes the BOM that joining files leaves.
      const json = texts[i].trim();
      if (json !== '') records.push(parse(json, mayHaveLongIntegers));
    } catch (error) {
      bad.add(error, () => {
        places ??= linesIn(lines);
        return { input, ...places[i] };
      });
    }
  }
  return records;
}

function parseItems<T>(input: TextInput, items: Item[], bad: BadRecords, parse: RecordParser<T>): T[] {
  const records: T[] = [];
  for (const { bytes, offset } of items) {
    try {
      const json = input.decode(bytes)?.trim();
      if (json === undefined) {
        throw new RecordProblem(`The record ${notInEncoding(input.encoding)}. ${ENCODING_ADVICE}`);
      }
      if (json !== '') records.push(parse(json, true));
    } catch (error) {
      bad.add(error, () => ({ input, offset, bytes }));
    }
  }
  return records;
}

function linesIn({ bytes, offset }: Item): Item[] {
  const lines: Item[] = [];
  for (let start = 0; start < bytes.length; start += lines.at(-1)!.bytes.length) {
    lines.push({ bytes: bytes.subarray(start, lineEnd(bytes, start)), offset: offset + start });
  }
  return lines;
}
