// Writes a JavaScript value as SQL. This file loads no DuckDB.
import { types as builtIns } from 'node:util';
import { BrazierError } from '../../errors.js';
import { quoteName, quoteText } from '../schema/quote.js';
import { describeValue, isRecord } from './records.js';

const MAX_DEPTH = 50;

export function isInt32(value: unknown): value is number {
  return typeof value === 'number' && Object.is(value | 0, value);
}

/**
 * Gives a constant expression that needs no brackets around it. A whole number is an `INTEGER`, or a `BIGINT` if it is
 * too large for that, and any other number is a `DOUBLE`. A `Date` is a timestamp.
 */
export function literalOf(value: unknown, depth = 0): string {
  if (value === null || value === undefined) return 'NULL';
  if (typeof value === 'string') return quoteText(value);
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value === 'number') return numberLiteral(value);
  if (typeof value === 'bigint') {
    return `CAST('${value}' AS ${BigInt.asIntN(64, value) === value ? 'BIGINT' : 'HUGEINT'})`;
  }
  if (builtIns.isDate(value) && !Number.isNaN(value.getTime())) return timestampLiteral(value);
  if (builtIns.isUint8Array(value)) return `from_hex('${Buffer.from(value).toString('hex')}')`;
  if (depth > MAX_DEPTH) {
    throw new BrazierError('INVALID_VALUE', `A value refers to itself, or nests more than ${MAX_DEPTH} deep.`);
  }
  const listOf = (items: Iterable<unknown>) =>
    `[${Array.from(items, (item) => literalOf(item, depth + 1)).join(', ')}]`;
  if (Array.isArray(value) || builtIns.isSet(value)) return listOf(value);
  if (builtIns.isMap(value)) return `map(${listOf(value.keys())}, ${listOf(value.values())})`;
  if (isRecord(value) && Object.keys(value).length > 0) {
    const fields = Object.entries(value).map(([name, field]) => `${quoteName(name)} := ${literalOf(field, depth + 1)}`);
    return `struct_pack(${fields.join(', ')})`;
  }
  throw new BrazierError('INVALID_VALUE', `A query cannot hold ${describeValue(value)} as a value.`);
}

function numberLiteral(value: number): string {
  if (isInt32(value)) return value < 0 ? `CAST('${value}' AS INTEGER)` : String(value);
  if (Object.is(value, -0)) return "CAST('-0.0' AS DOUBLE)";
  return `CAST('${value}' AS ${Number.isSafeInteger(value) ? 'BIGINT' : 'DOUBLE'})`;
}

function timestampLiteral(date: Date): string {
  const year = date.getUTCFullYear();
  if (year < 1 || year > 9999) return `make_timestamptz(CAST('${BigInt(date.getTime()) * 1000n}' AS BIGINT))`;
  return `CAST('${date.toISOString()}' AS TIMESTAMPTZ)`;
}
