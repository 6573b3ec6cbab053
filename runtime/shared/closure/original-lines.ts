// A compiler drops blank lines and joins chains of calls, so the lines of a function's source are not those of the
// user's file. The driver notes where each part of a function came from, and a slot translates its stacks by that.
import { findSourceMap, SourceMap, type SourceMapping, type SourceMapPayload } from 'node:module';
import { pathOf } from '../program/files.js';
import type { CallSite } from './call-site.js';
import type { Origin } from './captured.js';
import { sourceMapUrlOf, type Location } from './inspect.js';
import { isUnderTestRunner } from './loaded-modules.js';

type Compiled = NonNullable<Origin['compiled']>;

/** A slot compiles each function as a script of its own, whose name is that of its file followed by this. */
const SCRIPT_MARK = '#function-';
const MARKED_POSITION = /#function-(\d+):(\d+):(\d+)/g;
const INLINE_MAP = /^data:application\/json;.*?base64,/;
const TOKEN = /[\w$]+|\S/g;

const originsByLocation = new WeakMap<Location, Origin>();
const inlineMaps = new Map<string, SourceMap | undefined>();

/** No file has this many lines. */
const FIRST_UNIQUE_LINE = 100_000_000;

/** The index of an entry is the number in its script's name. Only slots have this list. */
let revivedScripts: { origin: Origin; prefixLength: number; firstLine: number }[] | undefined;
/** This is set once `useUniqueLines` has been called. */
let nextUniqueLine: number | undefined;

export function originAt(location: Location, text: string): Origin {
  if (!originsByLocation.has(location)) originsByLocation.set(location, findOrigin(location, text));
  return originsByLocation.get(location)!;
}

function findOrigin({ script, line, column }: Location, text: string): Origin {
  const map = findSourceMap(script.url) ?? inlineMapOf(script.id);
  const entryAt = (below: number, at: number): Partial<SourceMapping> =>
    map?.findEntry(line + below, below === 0 ? column + at : at) ?? {};
  const { originalSource, originalLine: firstLine = 0 } = entryAt(0, 0);
  const scriptFile = pathOf(script.url).split(SCRIPT_MARK)[0];
  if (!originalSource) return { file: scriptFile, line: line + 1 };

  const compiled: Compiled = { firstLine: line + 1, lines: [] };
  for (const [below, lineText] of text.split('\n').entries()) {
    const originalLineAt = (at: number) => (entryAt(below, at).originalLine ?? firstLine) + 1;
    let current = originalLineAt(lineText.search(/\S|$/));
    compiled.lines.push(current);
    for (const { index } of lineText.matchAll(TOKEN)) {
      if (originalLineAt(index) === current) continue;
      current = originalLineAt(index);
      compiled.joins ??= [];
      compiled.joins.push([below, index, current]);
    }
  }
  const file = inlineMaps.get(script.id) ? scriptFile : pathOf(originalSource);
  return { file, line: firstLine + 1, compiled };
}

/** Test runners compile files themselves, so Node does not know their source maps. */
function inlineMapOf(scriptId: string): SourceMap | undefined {
  if (!isUnderTestRunner()) return undefined;
  if (!inlineMaps.has(scriptId)) {
    const url = sourceMapUrlOf(scriptId) ?? '';
    const json = INLINE_MAP.test(url) && Buffer.from(url.replace(INLINE_MAP, ''), 'base64').toString();
    inlineMaps.set(scriptId, json ? new SourceMap(JSON.parse(json) as SourceMapPayload) : undefined);
  }
  return inlineMaps.get(scriptId);
}

/**
 * Returns what to add to the name of a function's script, and the number of its first line. `prefixLength` characters
 * precede the function in it.
 */
export function markScript(origin: Origin, source: string, prefixLength: number): { mark: string; firstLine: number } {
  const firstLine = nextUniqueLine ?? origin.line;
  if (!revivedScripts || (!origin.compiled && nextUniqueLine === undefined)) return { mark: '', firstLine };
  if (nextUniqueLine !== undefined) nextUniqueLine += source.split('\n').length;
  revivedScripts.push({ origin, prefixLength, firstLine });
  return { mark: `${SCRIPT_MARK}${revivedScripts.length - 1}`, firstLine };
}

/** Gives each later script line numbers that no other has. V8's profiler tells only the line of an inlined function. */
export function useUniqueLines(): void {
  nextUniqueLine ??= FIRST_UNIQUE_LINE;
}

/** Gives the origin of the function whose script has a line, if that line is unique. */
export function originOfUniqueLine(line: number): Origin | undefined {
  return line < FIRST_UNIQUE_LINE ? undefined : revivedScripts?.findLast(({ firstLine }) => firstLine <= line)?.origin;
}

/** Makes the stacks of this thread show the lines of the user's files. */
export function showOriginalLines(): void {
  revivedScripts = [];
  const format = Error.prepareStackTrace!;
  Error.prepareStackTrace = (error, frames) => String(format(error, frames)).replace(MARKED_POSITION, originalPosition);
}

function originalPosition(marked: string, script: string, line: string, column: string): string {
  const position = positionInFile(Number(script), Number(line), Number(column));
  return position ? `:${position.line}:${position.column}` : marked;
}

function positionInFile(script: number, line: number, column: number): { line: number; column: number } | undefined {
  if (!revivedScripts?.[script]) return undefined;
  const { origin, prefixLength, firstLine } = revivedScripts[script];
  const { lines = [], joins = [] } = origin.compiled ?? {};
  const below = line - firstLine;
  const at = column - 1 - (below === 0 ? prefixLength : 0);
  const join = joins.findLast(([joinBelow, joinAt]) => joinBelow === below && joinAt <= at);
  return { line: join?.[2] ?? lines[below] ?? origin.line + below, column: Math.max(at, 0) + 1 };
}

/** Translates a place in any script of this thread to the user's file. Lines and columns count from 1. */
export function originalPlaceOf(scriptUrl: string, line: number, column: number): CallSite {
  const [file, script] = pathOf(scriptUrl).split(SCRIPT_MARK);
  if (script !== undefined) return { file, line: positionInFile(Number(script), line, column)?.line ?? line };
  const entry: Partial<SourceMapping> = findSourceMap(scriptUrl)?.findEntry(line - 1, column - 1) ?? {};
  return { file, line: entry.originalLine === undefined ? line : entry.originalLine + 1 };
}
