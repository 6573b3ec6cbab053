// A compiler drops blank lines and comments, so the lines of a function's source are not those of the user's file.
// A slot numbers a function's lines as in the compiled file, where no two functions clash, and translates its stacks.
import { findSourceMap, type SourceMapping } from 'node:module';
import type { Origin } from './captured.js';
import { pathOf } from './files.js';

/** By file, the original line of each compiled one. Only slots have it. */
let originalLines: Map<string, Map<number, number>> | undefined;

/** `line` and `column` count from 0, as V8 does. */
export function originAt(url: string, line: number, column: number, source: string): Origin {
  const map = findSourceMap(url);
  const entryAt = (below: number, at: number): Partial<SourceMapping> => map?.findEntry(line + below, at) ?? {};
  const { originalSource, originalLine = 0 } = entryAt(0, column);
  if (!originalSource) return { file: pathOf(url), line: line + 1 };
  const starts = source.split('\n').map((text, below) => (below === 0 ? column : text.search(/\S|$/)));
  const lines = starts.map((start, below) => (entryAt(below, start).originalLine ?? originalLine) + 1);
  return { file: pathOf(originalSource), line: originalLine + 1, compiled: { firstLine: line + 1, lines } };
}

/** The number to give a function's first line. */
export function firstLineOf({ file, line, compiled }: Origin): number {
  if (!compiled || !originalLines) return line;
  if (!originalLines.has(file)) originalLines.set(file, new Map());
  compiled.lines.forEach((original, below) => originalLines!.get(file)!.set(compiled.firstLine + below, original));
  return compiled.firstLine;
}

export function showOriginalLines(): void {
  const known = (originalLines = new Map<string, Map<number, number>>());
  const format = Error.prepareStackTrace!;
  const translated = (frame: NodeJS.CallSite) => {
    const [file, line] = [frame.getFileName() ?? '', frame.getLineNumber() ?? 0];
    const original = known.get(file)?.get(line) ?? line;
    return `\n    at ${frame}`.replace(`${file}:${line}:`, () => `${file}:${original}:`);
  };
  Error.prepareStackTrace = (error, frames) => `${format(error, [])}${frames.map(translated).join('')}`;
}
