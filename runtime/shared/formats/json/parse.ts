import { randomUUID } from 'node:crypto';
import { messageOf } from '../../errors.js';
import { RecordProblem, quoteValue } from '../input/bad-records.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;
const LONG_INTEGER = /(?:^|[:,[\s-])\d{16}/;
const NOT_FINITE = /NaN|Infinity/;
const MARK = randomUUID();

/** This takes one quick look at many records, which spares most of them the closer one. */
export function mayHoldLongIntegers(text: string): boolean {
  return /\d{16}/.test(text);
}

/** Parses JSON, and also the bare `NaN`, `Infinity` and `-Infinity` that Python writes and Spark reads. */
export function parseJson(text: string, mayHaveLongIntegers: boolean): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return mayHaveLongIntegers && LONG_INTEGER.test(text) ? parseWithSpecialNumbers(text) : value;
  } catch (error) {
    try {
      if (NOT_FINITE.test(text)) return parseWithSpecialNumbers(text);
    } catch {
      // The first error is the one to show, as its position is in the user's own text.
    }
    throw new RecordProblem(`${quoteValue(text)} is not JSON: ${messageOf(error)}.`);
  }
}

/** Node 20 does not show a reviver the source text, so these numbers pass through it as marked strings. */
function parseWithSpecialNumbers(text: string): unknown {
  const marked = text.replace(STRING_OR_NUMBER, (token) => (isSpecialNumber(token) ? `"${MARK}${token}"` : token));
  return JSON.parse(marked, (key, value: unknown) => {
    if (key.startsWith(MARK)) throw new SyntaxError('A key must be a string');
    if (typeof value !== 'string' || !value.startsWith(MARK)) return value;
    const token = value.slice(MARK.length);
    return NOT_FINITE.test(token) ? Number(token) : BigInt(token);
  });
}

function isSpecialNumber(token: string): boolean {
  if (token.startsWith('"')) return false;
  return /^-?\d+$/.test(token) ? !Number.isSafeInteger(Number(token)) : NOT_FINITE.test(token);
}
