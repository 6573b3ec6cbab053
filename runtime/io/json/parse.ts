import { randomUUID } from 'node:crypto';
import { messageOf } from '../../errors.js';
import { Flaw, shown } from '../input/bad-records.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /(?:^|[:,[\s-])\d{16}/;
const MARK = randomUUID();

/** A quick look at many records, which spares most of them the closer one. */
export function mayHoldLongIntegers(text: string): boolean {
  return /\d{16}/.test(text);
}

export function parseJson(text: string, careful: boolean): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return careful && LONG_INTEGER.test(text) ? withBigInts(text) : value;
  } catch (error) {
    throw new Flaw(`${shown(text)} is not JSON: ${messageOf(error)}.`);
  }
}

// Node 20 does not show a reviver the digits, so they pass through it as marked strings.
function withBigInts(text: string): unknown {
  const isLong = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  const marked = text.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${MARK}${token}"` : token));
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}
