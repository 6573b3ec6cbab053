// Checks JSON lines that are the same text but for their values, and copies some of the values out as CSV. Each template gets
// code of its own, which compares its text eight bytes at a time.
import { BoundedCache } from '../../../../shared/bounded-cache.js';
import { LF } from '../../../../shared/formats/input/lines.js';
import { NO_TRANSITION, nodesOf } from './pattern.js';
import { NOT_SIMPLE, simpleScalarsIn } from './simple-scalar.js';

export interface TemplateValue {
  /** This text stands before the value. */
  before: string;
  /** The value is the longest match of this pattern, which matches no line end. */
  pattern: string;
  /** The pattern of a value that is not kept must take any string or number. */
  isKept: boolean;
}

export interface LineTemplate {
  values: TemplateValue[];
  /** This text follows the last value. It ends with the only LF of the template. */
  ending: string;
}

/** It gives a row for each line, or undefined if a line does not fit. The rows are valid until the next call. */
export type CopyValues = (block: Buffer) => Buffer | undefined;

/** V8 does not optimize the code of a larger template. */
export const MAX_TEMPLATE_VALUES = 100;
export const MAX_TEMPLATE_BYTES = 4096;

const MAX_BLOCK_BYTES = 2 ** 20;
const COMMA = ','.charCodeAt(0);
const ZERO = '0'.charCodeAt(0);

// A comparison may reach past the end of the block. It then fails at the block's last LF.
const input = new Uint8Array(MAX_BLOCK_BYTES + MAX_TEMPLATE_BYTES);
const words = new DataView(input.buffer);
const output = new Uint8Array(MAX_BLOCK_BYTES);
const endOfSimpleScalar = simpleScalarsIn(input);

const copiers = new BoundedCache<string, CopyValues>(4);

/** A row has the kept values as the line spells them. If none is kept, it is `0`. */
export function valueCopierOf(template: LineTemplate): CopyValues {
  return copiers.get(JSON.stringify(template), () => compile(template));
}

function compile(template: LineTemplate): CopyValues {
  const { transitions, accepts, starts } = tablesOf(template.values.map(({ pattern }) => pattern));
  const constants = { input, words, output, transitions, accepts, endOfSimpleScalar };
  const makeLoop = new Function(...Object.keys(constants), sourceOf(template, starts));
  const loop = makeLoop(...Object.values(constants)) as (length: number) => number;
  return (block) => {
    if (block.length > MAX_BLOCK_BYTES || block.at(-1) !== LF) return undefined;
    input.set(block);
    const length = loop(block.length);
    return length < 0 ? undefined : Buffer.from(output.buffer, 0, length);
  };
}

/** A state is the offset of its 256 transitions, and the transition 0 ends a match. */
function tablesOf(patterns: string[]) {
  const starts = new Map<string, number>();
  let count = 1;
  for (const pattern of new Set(patterns)) {
    starts.set(pattern, count * 256);
    count += nodesOf(pattern).length;
  }
  const transitions = new Int32Array(count * 256);
  const accepts = new Uint8Array(count);
  for (const [pattern, start] of starts) {
    for (const [index, node] of nodesOf(pattern).entries()) {
      const state = start + index * 256;
      const row = node.next.map((next) => (next === NO_TRANSITION ? 0 : start + next * 256));
      transitions.set(row, state);
      accepts[state / 256] = Number(node.accepts);
    }
  }
  return { transitions, accepts, starts };
}

/** The code gives the length of the output, or -1. It holds the template's text only as numbers. */
function sourceOf({ values, ending }: LineTemplate, starts: Map<string, number>): string {
  const steps = values.map(({ before, pattern, isKept }) => {
    const start = starts.get(pattern)!;
    return textCode(before) + (isKept ? keepCode(start) : skipCode(start));
  });
  const keepsAny = values.some(({ isKept }) => isKept);
  const endRow = keepsAny ? `output[end - 1] = ${LF};` : `output[end++] = ${ZERO}; output[end++] = ${LF};`;
  return `return (length) => {
    let at = 0, end = 0, state = 0, next = 0;
    while (at < length) { ${steps.join('\n')} ${textCode(ending)} ${endRow} }
    return end;
  };`;
}

function textCode(text: string): string {
  const bytes = Buffer.from(text);
  const differences = [];
  if (bytes.length < 8) {
    for (const [offset, byte] of bytes.entries()) differences.push(`input[(at + ${offset}) | 0] !== ${byte}`);
  } else {
    // Doubles are equal exactly when their bytes are, but for zero and NaN, which no UTF-8 without NULs spells.
    for (let next = 0; next < bytes.length; next += 8) {
      const offset = Math.min(next, bytes.length - 8);
      differences.push(`words.getFloat64((at + ${offset}) | 0, true) !== ${bytes.readDoubleLE(offset)}`);
    }
  }
  return `if (${differences.join(' || ')}) return -1; at = (at + ${bytes.length}) | 0;`;
}

function keepCode(start: number): string {
  const keep = (byte: string | number) => `output[end] = ${byte}; end = (end + 1) | 0;`;
  return matchCode(start, keep('input[at]')) + keep(COMMA);
}

function skipCode(start: number): string {
  return `next = endOfSimpleScalar(at); if (next !== ${NOT_SIMPLE}) at = next; else { ${matchCode(start, '')} }`;
}

function matchCode(start: number, forEachByte: string): string {
  return `for (state = ${start}; (next = transitions[state | input[at]]) !== 0; at = (at + 1) | 0) {
      state = next; ${forEachByte}
    }
    if (accepts[state >> 8] === 0) return -1;`;
}
