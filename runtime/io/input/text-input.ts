import { BrazierError } from '../../errors.js';
import type { FileTask } from '../file-task.js';
import type { FileRange } from '../plans.js';
import { openSource, sourceOf, type ByteSource } from './byte-source.js';
import { decodeReplacing, decodeStrictly, ENCODING_ADVICE, isUtf16, notInEncoding } from './encodings.js';
import { refuseByContent } from './file-kinds.js';
import { countLineEnds, CR, lineEnd, wholeLines } from './lines.js';
import { Window } from './window.js';

const BOM = Buffer.from('\ufeff');
const CHUNK_BYTES = 64 * 1024;

/** One range of a text file, for the readers of lines, CSV and JSON. */
export class TextInput {
  readonly maxRecordBytes: number;
  /** That of the windows' bytes. */
  readonly encoding: string;

  constructor(
    readonly range: FileRange,
    private readonly fileEncoding: string,
    readonly task: FileTask,
    /** Bytes that are not in the encoding are replaced, not refused. */
    private readonly lenient = false,
  ) {
    this.maxRecordBytes = task.application.settings['spark.files.maxRecordBytes'];
    this.encoding = isUtf16(fileEncoding) ? 'utf-8' : fileEncoding;
  }

  /** Opens the file at an offset. At its start, a BOM is passed over. */
  open(start: number, expectedEnd = this.range.end): Window {
    const { path } = this.range;
    const window = this.openWindow(start, expectedEnd);
    if (start > 0) return window;
    const head = window.look(16);
    refuseByContent(path, head);
    if (!this.lenient && /^(\xff\xfe|\xfe\xff)/.test(head.toString('latin1'))) {
      const encoding = head[0] === 0xff ? 'utf-16le' : 'utf-16be';
      throw new BrazierError('BAD_FILE', `${path} is UTF-16. Set encoding: '${encoding}'.`);
    }
    if (head.subarray(0, BOM.length).equals(BOM)) window.consume(BOM.length);
    return window;
  }

  /** Opens the file at the first line that begins after an offset. */
  openAfter(offset: number, expectedEnd?: number): Window {
    const window = this.open(offset, expectedEnd);
    window.consume(lineEnd(window.peek(wholeLines), 0));
    return window;
  }

  /**
   * The range's lines, many at a time. As in Hadoop, a range has the lines that begin after its start and not after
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

  /** Undefined if the bytes are not in the encoding. */
  decode(bytes: Buffer): string | undefined {
    return decodeStrictly(bytes, this.encoding);
  }

  /** The path and line. It reads the file up to there, so it is for errors only. */
  placeOf(offset: number): string {
    const window = this.openWindow(0, offset);
    let line = 1;
    while (window.position < offset) {
      const ahead = window.look(Math.min(CHUNK_BYTES, offset - window.position));
      if (ahead.length === 0) break;
      const bytes = ahead.length > 1 && ahead.at(-1) === CR ? ahead.subarray(0, -1) : ahead;
      line += countLineEnds(bytes);
      window.consume(bytes.length);
    }
    window.close();
    return `${this.range.path}, line ${line}`;
  }

  private openWindow(start: number, expectedEnd: number): Window {
    const bytes = openSource(this.range, start, expectedEnd, this.task);
    const source = isUtf16(this.fileEncoding) ? sourceOf(this.asUtf8(bytes)) : bytes;
    return new Window(source, start, this.maxRecordBytes, (offset) => this.placeOf(offset));
  }

  private *asUtf8(source: ByteSource): Generator<Uint8Array> {
    const decoder = new TextDecoder(this.fileEncoding, { fatal: !this.lenient });
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const decode = (length: number) => {
      try {
        return decoder.decode(chunk.subarray(0, length), { stream: length > 0 });
      } catch {
        throw new BrazierError(
          'BAD_FILE',
          `${this.range.path} ${notInEncoding(this.fileEncoding)}. ${ENCODING_ADVICE}`,
        );
      }
    };
    try {
      for (let length = -1; length !== 0;) {
        length = source.read(chunk);
        yield Buffer.from(decode(length));
      }
    } finally {
      source.close();
    }
  }
}

/** Replaces what is not in the encoding, as Spark does, but says so. */
export function decodeOrWarn(bytes: Buffer, encoding: string, path: string, task: FileTask): string {
  const text = decodeStrictly(bytes, encoding);
  if (text !== undefined) return text;
  task.warn(`encoding ${path}`, `${path} ${notInEncoding(encoding)}, which are read as U+FFFD. ${ENCODING_ADVICE}`);
  return decodeReplacing(bytes, encoding);
}
