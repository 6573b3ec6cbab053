import { revive } from '../../closure/revive.js';
import { BrazierError, messageOf } from '../../errors.js';
import type { FileTask } from '../file-task.js';
import { Flaw, shown, type BadRecords } from '../input/bad-records.js';
import { ENCODING_ADVICE, notInEncoding } from '../input/encodings.js';
import { lineEnd, splitLines } from '../input/lines.js';
import { TextInput } from '../input/text-input.js';
import { hasFields } from '../output/encoder.js';
import { folderColumnsOf } from '../places/partition-folders.js';
import type { FileRange, ScanOf } from '../plans.js';
import type { RangeReader } from '../scan.js';
import { arrayItems, holdsOneArray, type Item } from './array.js';
import { mayHoldLongIntegers, parseJson } from './parse.js';

type Check = (value: unknown) => unknown;

export function jsonReader(scan: ScanOf<'json'>, bad: BadRecords, task: FileTask): RangeReader {
  const check = scan.parse && revive(scan.parse);
  return (range) => new JsonRange(range, scan.encoding, check, bad, task).read();
}

class JsonRange {
  private readonly input: TextInput;
  private readonly folders?: object;

  constructor(
    private readonly range: FileRange,
    encoding: string,
    private readonly check: Check | undefined,
    private readonly bad: BadRecords,
    task: FileTask,
  ) {
    this.input = new TextInput(range, encoding, task);
    const folders = folderColumnsOf(range.path);
    if (folders.size > 0) this.folders = Object.fromEntries(folders);
  }

  *read(): Generator<unknown[]> {
    const { input, range } = this;
    const window = input.open(0, range.start === 0 ? range.end : 0);
    try {
      if (holdsOneArray(range.path, window)) {
        if (range.start === 0) for (const items of arrayItems(input, window)) yield this.items(items);
        return;
      }
      if (/^\s*\{[ \t]*[\r\n]/.test(window.look(64).toString('latin1'))) {
        const advice = 'Put each record on a line, or all in one array. For one value a file, use wholeTextFiles.';
        throw new BrazierError('BAD_FILE', `${range.path} has an object that spans lines. ${advice}`);
      }
      for (const { bytes, offset } of input.lineBlocks(window)) yield this.lines(bytes, offset);
    } finally {
      window.close();
    }
  }

  private lines(bytes: Buffer, offset: number): unknown[] {
    const text = this.input.decode(bytes);
    if (text === undefined) return this.items(linesIn(bytes, offset));
    const careful = mayHoldLongIntegers(text);
    const lines = splitLines(text);
    const records: unknown[] = [];
    for (let i = 0; i < lines.length; i++) {
      try {
        this.add(records, lines[i], careful);
      } catch (error) {
        this.bad.add(error, () => this.input.placeOf(linesIn(bytes, offset)[i].offset));
      }
    }
    return records;
  }

  private items(items: Item[]): unknown[] {
    const records: unknown[] = [];
    for (const { bytes, offset } of items) {
      try {
        const text = this.input.decode(bytes);
        if (text === undefined) throw new Flaw(`The record ${notInEncoding(this.input.encoding)}. ${ENCODING_ADVICE}`);
        this.add(records, text, true);
      } catch (error) {
        this.bad.add(error, () => this.input.placeOf(offset));
      }
    }
    return records;
  }

  private add(records: unknown[], text: string, careful: boolean): void {
    // Trimming also takes the BOM that joining files leaves.
    const json = text.trim();
    if (json === '') return;
    const value = parseJson(json, careful);
    if (this.folders && hasFields(value)) Object.assign(value, this.folders);
    try {
      records.push(this.check ? this.check(value) : value);
    } catch (error) {
      throw new Flaw(`parse refused ${shown(json)}: ${messageOf(error)}.`);
    }
  }
}

function linesIn(bytes: Buffer, offset: number): Item[] {
  const lines: Item[] = [];
  for (let start = 0; start < bytes.length; start += lines.at(-1)!.bytes.length) {
    lines.push({ bytes: bytes.subarray(start, lineEnd(bytes, start)), offset: offset + start });
  }
  return lines;
}
