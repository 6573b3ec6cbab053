// Checks JSON lines that are the same text but for their values, and copies some of the values into columns. Each
// template gets code of its own, which compares its text eight bytes at a time.
import { isUtf8 } from 'node:buffer';
import { BoundedCache } from '../../../../shared/bounded-cache.js';
import { LF } from '../../../../shared/formats/input/lines.js';
import { ColumnBuffers, MAX_BLOCK_BYTES, PRESENCE_BYTES } from './column-buffers.js';
import { NO_TRANSITION, nodesOf } from './pattern.js';
import { NOT_SIMPLE, simpleScalarsIn } from './simple-scalar.js';
import { encodersOf, type Encoding } from './value-encoders.js';

export interface TemplateValue {
  /** This text stands before the value. */
  before: string;
  /** The value is the longest match of this pattern, which matches no line end. */
  pattern: string;
  /** Only a value that has this is kept. The pattern of any other must take any string or number. */
  encoding?: Encoding;
}

interface LineTemplate {
  values: TemplateValue[];
  /** This text follows the last value. It ends with the only LF of the template. */
  ending: string;
}

export interface ValueCopier {
  /** There is a column for each value that is kept. */
  encodings: Encoding[];
  buffers: ColumnBuffers;
  /** Adds a row for each line to the buffers, which must have room. It gives false if a line does not fit. */
  copy(block: Buffer): boolean;
}

/** V8 does not optimize the code of a larger template. */
export const MAX_TEMPLATE_VALUES = 100;
export const MAX_TEMPLATE_BYTES = 4096;

const NULL_START = 'n'.charCodeAt(0);

// A comparison may reach past the end of the block. It then fails at the block's last LF.
const input = new Uint8Array(MAX_BLOCK_BYTES + MAX_TEMPLATE_BYTES);
const words = new DataView(input.buffer);
const endOfSimpleScalar = simpleScalarsIn(input);

const copiers = new BoundedCache<string, ValueCopier>(4);

export function valueCopierOf(template: LineTemplate): ValueCopier {
  return copiers.get(JSON.stringify(template), () => compile(template));
}

function compile(template: LineTemplate): ValueCopier {
  const { transitions, accepts, starts } = tablesOf(template.values.map(({ pattern }) => pattern));
  const encodings = template.values.flatMap(({ encoding }) => encoding ?? []);
  const buffers = new ColumnBuffers(encodings.length);
  const { values, ends, presence } = buffers;
  const constants = {
    input,
    words,
    transitions,
    accepts,
    endOfSimpleScalar,
    ends,
    presence,
    ...encodersOf(input, values),
  };
  const makeLoop = new Function(...Object.keys(constants), sourceOf(template, starts));
  const loop = makeLoop(...Object.values(constants)) as (length: number, firstRow: number) => number;
  function copy(block: Buffer): boolean {
    if (block.length > MAX_BLOCK_BYTES || block.at(-1) !== LF || !isUtf8(block)) return false;
    input.set(block);
    const rows = loop(block.length, buffers.rows);
    if (rows >= 0) buffers.rows = rows;
    return rows >= 0;
  }
  return { encodings, buffers, copy };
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

/** The code gives the number of rows in the buffers, or -1. It holds the template's text only as numbers. */
function sourceOf({ values, ending }: LineTemplate, starts: Map<string, number>): string {
  const kept = values.filter(({ encoding }) => encoding);
  const steps = values.map((value) => {
    const start = starts.get(value.pattern)!;
    const valueCode = value.encoding ? keepCode(start, kept.indexOf(value), value.encoding) : skipCode(start);
    return textCode(value.before) + valueCode;
  });
  return `return (length, row) => {
    let at = 0, from = 0, state = 0, next = 0;
    ${kept.map((_, column) => `let end${column} = ends[${column}];`).join(' ')}
    for (; at < length; row = (row + 1) | 0) { ${steps.join('\n')} ${textCode(ending)} }
    ${kept.map((_, column) => `ends[${column}] = end${column};`).join(' ')}
    return row;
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

function keepCode(start: number, column: number, { kind, scale = 0 }: Encoding): string {
  return `from = at; ${matchCode(start)}
    if (input[from] === ${NULL_START}) presence[${column * PRESENCE_BYTES} + (row >> 3)] &= ~(1 << (row & 7));
    else end${column} = ${kind}(from, at, end${column}, ${scale});`;
}

function skipCode(start: number): string {
  return `next = endOfSimpleScalar(at); if (next !== ${NOT_SIMPLE}) at = next; else { ${matchCode(start)} }`;
}

function matchCode(start: number): string {
  return `for (state = ${start}; (next = transitions[state | input[at]]) !== 0; at = (at + 1) | 0) state = next;
    if (accepts[state >> 8] === 0) return -1;`;
}
