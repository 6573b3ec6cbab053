import { countLineEnds, CR } from './lines.js';
import type { Window } from './window.js';

const CHUNK_BYTES = 64 * 1024;

/** Finds the lines of offsets that come in rising order, with one pass over the file. */
export class LineCounter {
  /** `line` is that of the window's position. */
  constructor(
    private readonly window: Window,
    private line = 1,
  ) {}

  lineAt(offset: number): number {
    const { window } = this;
    while (window.position < offset) {
      const ahead = window.look(Math.min(CHUNK_BYTES, offset - window.position));
      if (ahead.length === 0) break;
      const bytes = ahead.length > 1 && ahead.at(-1) === CR ? ahead.subarray(0, -1) : ahead;
      this.line += countLineEnds(bytes);
      window.consume(bytes.length);
    }
    return this.line;
  }

  close(): void {
    this.window.close();
  }
}
