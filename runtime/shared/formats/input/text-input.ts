import { BrazierError } from '../../errors.js';
import type { FileTask } from '../access/file-task.js';
import type { FileRange } from '../../file-options/plans.js';
import { chunksOf, openSource, sourceOf, type ByteSource } from './byte-source.js';
import { decodeReplacing, decodeStrictly, ENCODING_ADVICE, isUtf16, notInEncoding } from './encodings.js';
import { refuseByContent } from './file-kinds.js';
import { LineCounter } from './line-counter.js';
import { lineEnd, wholeLines } from './lines.js';
import { Window } from './window.js';

const BOM = Buffer.from('\ufeff');

interface Decoding {
  /** Bytes that are not in the encoding are replaced, not refused. */
  lenient?: boolean;
  /** The file is turned into UTF-8 as it is read, which UTF-16 always is. It must then be read from its start. */
  asUtf8?: boolean;
}

/** This is one range of a text file, for the readers of lines, CSV and JSON. */
export class TextInput {
  readonly maxRecordBytes: number;
  /** The bytes that its windows give are in this encoding. */
  readonly encoding: string;

  constructor(
    readonly range: FileRange,
    private readonly fileEncoding: string,
    readonly task: FileTask,
    private readonly decoding: Decoding = {},
  ) {
    this.maxRecordBytes = task.application.settings['spark.files.maxRecordBytes'];
    this.encoding = decoding.asUtf8 || isUtf16(fileEncoding) ? 'utf-8' : fileEncoding;
  }

  /** Opens the file at an offset. At its start, a BOM is passed over. */
  open(start: number, expectedEnd = this.range.end): Window {
    const { path } = this.range;
    const window = this.openWithBom(start, expectedEnd);
    if (start > 0) return window;
    const head = window.look(16);
    refuseByContent(path, head);
    const encoding = utf16EncodingOf(head, this.fileEncoding);
    if (encoding && (!this.decoding.lenient || isUtf16(this.fileEncoding))) {
      throw new BrazierError('BAD_FILE', `${path} is UTF-16. Set encoding: '${encoding}'.`);
    }
    if (head.subarray(0, BOM.length).equals(BOM)) window.consume(BOM.length);
    return window;
  }

  /** Opens the file at an offset, and neither checks nor passes over its first bytes. */
  openWithBom(start: number, expectedEnd: number): Window {
    const bytes = openSource(this.range, start, expectedEnd, this.task);
    const source = this.encoding === this.fileEncoding ? bytes : sourceOf(this.asUtf8(bytes));
    return new Window(source, start, this.maxRecordBytes, (offset) => this.placeOf(offset));
  }

  /** Opens the file at the first line that begins after an offset. */
  openAfter(offset: number, expectedEnd?: number): Window {
    const window = this.open(offset, expectedEnd);
    window.consume(lineEnd(window.peek(wholeLines), 0));
    return window;
  }

  /**
   * Gives the range's lines, many at a time. As in Hadoop, a range has the lines that begin after its start and not after
   * its end, and the first range also has the first line. `atStart` is a window to go on with, for that range.
   */
  *lineBlocks(atStart?: Window): Generator<{ bytes: Buffer; offset: number }> {
    const { start } = this.range;
    const window = start === 0 ? (atStart ?? this.open(0)) : this.openAfter(start);
    const end = start === 0 ? Math.max(this.range.end, window.position) : this.range.end;
    try {
      while (window.position <= end) {
        const offset = window.position;
        const lines = window.peek(wholeLines);
        if (lines.length === 0) return;
        const bytes = end - offset < lines.length ? lines.subarray(0, lineEnd(lines, end - offset)) : lines;
        window.consume(bytes.length);
        this.task.count('inputBytes', bytes.length);
        yield { bytes, offset };
      }
    } finally {
      window.close();
    }
  }

  /** Gives undefined if the bytes are not in the encoding. */
  decode(bytes: Buffer): string | undefined {
    return decodeStrictly(bytes, this.encoding);
  }

  /** Gives the path and line of an offset. It reads the file up to there, so it is for errors only. */
  placeOf(offset: number): string {
    const lines = new LineCounter(this.openWithBom(0, offset));
    const line = lines.lineAt(offset);
    lines.close();
    return `${this.range.path}, line ${line}`;
  }

  private *asUtf8(source: ByteSource): Generator<Uint8Array> {
    const decoder = new TextDecoder(this.fileEncoding, { fatal: !this.decoding.lenient });
    for (const chunk of chunksOf(source)) yield this.transcode(decoder, chunk);
    yield this.transcode(decoder, undefined);
  }

  /** Without a chunk, it gives what the decoder still holds. */
  private transcode(decoder: InstanceType<typeof TextDecoder>, chunk: Buffer | undefined): Buffer {
    const { path } = this.range;
    let text: string;
    try {
      text = decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new BrazierError('BAD_FILE', `${path} ${notInEncoding(this.fileEncoding)}. ${ENCODING_ADVICE}`);
    }
    if (this.decoding.lenient && text.includes('\ufffd')) warnOfReplacing(this.fileEncoding, path, this.task);
    return Buffer.from(text);
  }
}

/** Gives the encoding that a file's BOM shows, if that is a UTF-16 other than the one that it is read with. */
function utf16EncodingOf(head: Buffer, readAs: string): string | undefined {
  // With the wrong byte order, a BOM decodes as U+FFFE.
  if (isUtf16(readAs) && head.toString().startsWith('\ufffe')) return readAs === 'utf-16le' ? 'utf-16be' : 'utf-16le';
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  if (head[0] === 0xfe && head[1] === 0xff) return 'utf-16be';
  return undefined;
}

/** Replaces what is not in the encoding, as Spark does, but says so. */
export function decodeOrWarn(bytes: Buffer, encoding: string, path: string, task: FileTask): string {
  const text = decodeStrictly(bytes, encoding);
  if (text !== undefined) return text;
  warnOfReplacing(encoding, path, task);
  return decodeReplacing(bytes, encoding);
}

function warnOfReplacing(encoding: string, path: string, task: FileTask): void {
  task.warn(`encoding ${path}`, `${path} ${notInEncoding(encoding)}, which are read as U+FFFD. ${ENCODING_ADVICE}`);
}
