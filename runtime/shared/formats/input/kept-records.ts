// This is a task's side of `badRecordsPath`. It sends bad records to the driver, which merges them into files.
import { createHash } from 'node:crypto';
import type { Skipping } from '../../file-options/plans.js';
import { childOf } from '../../file-systems/paths.js';
import { MIB } from '../../settings/units.js';
import type { FileTask } from '../access/file-task.js';
import { decodeReplacing } from './encodings.js';
import { LineCounter } from './line-counter.js';
import type { TextInput } from './text-input.js';

export const KEEP_TOPIC = 'keepBadRecords';
export const KNOWN_LINE_TOPIC = 'knownLine';
/** An output file covers at most this much of its input, which bounds the driver's memory as it merges. */
const LINES_PER_FILE = 50_000;
const BYTES_PER_FILE = 16 * MIB;
const MAX_HELD_CHARACTERS = 4 * MIB;

/** This is a record as a parser meets it. */
export interface RawRecord {
  input: TextInput;
  offset: number;
  bytes: Buffer;
}

export interface LinePosition {
  offset: number;
  line: number;
}

/** This is one line of an output file. */
export interface KeptRecord extends LinePosition {
  file: string;
  reason: string;
  record: string;
  /** A record that is not in the file's encoding also has its bytes here. */
  base64?: string;
}

export interface KeepRequest {
  sourceId: string;
  outputPath: string;
  /** They are from one file, and in its order. */
  records: KeptRecord[];
}

export interface KnownLineRequest {
  sourceId: string;
  file: string;
  /** The answer is a LinePosition at or before this offset. */
  offset: number;
}

export class KeptRecords {
  private current?: { input: TextInput; lines: LineCounter; stem: string };
  private outputPath = '';
  private held: KeptRecord[] = [];
  private heldCharacters = 0;

  constructor(
    private readonly skipping: Required<Skipping>,
    private readonly task: FileTask,
  ) {}

  /** Gives the record's line. */
  add({ input, offset, bytes }: RawRecord, reason: string): number {
    if (this.current?.input !== input) {
      this.current?.lines.close();
      this.current = { input, lines: this.lineCounterOf(input), stem: stemOf(input.range.path) };
    }
    const line = this.current.lines.lineAt(offset);
    // The name depends on the record's place alone, so that any attempt with any split puts it in the same file.
    const name = `${this.current.stem}-${Math.floor(line / LINES_PER_FILE)}-${Math.floor(offset / BYTES_PER_FILE)}.json`;
    const outputPath = childOf(this.skipping.badRecordsFolder, name);
    if (outputPath !== this.outputPath || this.heldCharacters > MAX_HELD_CHARACTERS) this.flush();
    this.outputPath = outputPath;

    const text = input.decode(bytes);
    const record = (text ?? decodeReplacing(bytes, input.encoding)).replace(/(?:\r\n?|\n)$/, '');
    const base64 = text === undefined ? bytes.toString('base64') : undefined;
    this.held.push({ file: input.range.path, line, offset, reason, record, base64 });
    this.heldCharacters += record.length + reason.length;
    return line;
  }

  /** Returns once the records are stored, so that no job succeeds without them. */
  flush(): void {
    if (this.held.length === 0) return;
    const request: KeepRequest = { sourceId: this.skipping.sourceId, outputPath: this.outputPath, records: this.held };
    this.held = [];
    this.heldCharacters = 0;
    this.task.io.call('askDriver', KEEP_TOPIC, request);
  }

  close(): void {
    this.current?.lines.close();
  }

  /** Counting goes on from a line that an earlier task has found, so that a large file is not read once for each task. */
  private lineCounterOf(input: TextInput): LineCounter {
    const { path, start, end } = input.range;
    if (start === 0) return new LineCounter(input.openWithBom(0, end));
    const request: KnownLineRequest = { sourceId: this.skipping.sourceId, file: path, offset: start };
    const known = this.task.io.call('askDriver', KNOWN_LINE_TOPIC, request) as LinePosition;
    return new LineCounter(input.openWithBom(known.offset, end), known.line);
  }
}

function stemOf(path: string): string {
  return `bad-${createHash('sha256').update(path).digest('hex').slice(0, 24)}`;
}
