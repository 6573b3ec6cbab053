// This says how the stored values of a leaf column become JavaScript's. The library's own conversions round decimals
// and long integers, and some depend on a page's encoding, so they are used only for the simplest types.
import { isUtf8 } from 'node:buffer';
import type { SchemaElement } from 'hyparquet';
import { DEFAULT_PARSERS, parseFloat16 } from 'hyparquet/src/convert.js';
import type { ValueKind } from '../../file-options/plans.js';
import { formatDecimal } from '../../values/decimals.js';
import { gregorianDayOf, type Calendar } from './calendar.js';
import { describePath, type Leaf } from './fields.js';
import { UnreadableValue } from './footer.js';
import * as times from './times.js';

/** The schema decides what each step is given. A method's type lets each step name its own kind of value. */
export type Convert = { convert(value: unknown): unknown }['convert'];

/** A value passes through `decode` and then `finish`. Where both are absent, the stored value is the result. */
export interface Conversion {
  /** This runs once for each entry of a dictionary, so its result must be something that nobody can change. */
  decode?: Convert;
  /** This runs for each row, so that no two rows share an object. */
  finish?: Convert;
  /** The stored bytes are the text, and nothing else is to be done. */
  isPlainText?: boolean;
}

export interface ConversionContext {
  timestamps: 'date' | 'bigint';
  calendar: Calendar;
  /** This has the kind that a column is read as, by its path as JSON, where the files of a read differ. */
  widenedColumns: Map<string, ValueKind>;
  onCutDigits(): void;
  onInvalidText(): void;
}

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
const toDate = (millis: number) => new Date(millis);

export function conversionOf(leaf: Leaf, context: ConversionContext): Conversion {
  const conversion = ownConversionOf(leaf, context);
  const widen = widenerOf(leaf, context);
  return widen ? { decode: conversion.decode, finish: inTurn(conversion.finish, widen) } : conversion;
}

/** Gives one function that does both steps, of which either may be absent. */
function inTurn(first: Convert | undefined, second: Convert | undefined): Convert | undefined {
  return first && second ? (value) => second(first(value)) : (first ?? second);
}

function ownConversionOf({ element, kind, path }: Leaf, context: ConversionContext): Conversion {
  const column = describePath(path);
  const logical = element.logical_type;
  switch (kind) {
    case 'string':
      if (logical?.type === 'UUID') return { decode: DEFAULT_PARSERS.uuidFromBytes };
      return { decode: (bytes: Uint8Array) => textOf(bytes, context), isPlainText: true };
    case 'int':
      return isUnsigned(element) ? { decode: (value: number) => value >>> 0 } : {};
    case 'bigint':
      return isUnsigned(element) ? { decode: (value: bigint) => BigInt.asUintN(64, value) } : {};
    case 'float':
      return logical?.type === 'FLOAT16' ? { decode: parseFloat16 } : {};
    case 'decimal':
      return { decode: decimalReader(element) };
    case 'date': {
      const dayOf = (day: number) => (context.calendar.isLegacy ? gregorianDayOf(day, column) : day);
      return { decode: (day: number) => times.checkedMillis(dayOf(day) * times.DAY_MS, column), finish: toDate };
    }
    case 'timestamp':
      return timestampConversionOf(element, column, context);
    case 'time': {
      const nanosPerUnit = times.nanosPerUnitOf(element);
      return { decode: (units: number | bigint) => times.timeOfDay(BigInt(units) * nanosPerUnit, column) };
    }
    case 'interval':
      return { finish: times.intervalOf };
    case 'geometry':
      return { finish: DEFAULT_PARSERS.geometryFromBytes };
    default:
      return {};
  }
}

function textOf(bytes: Uint8Array, context: ConversionContext): string {
  const text = utf8.decode(bytes);
  if (text.includes('\ufffd') && !isUtf8(bytes)) context.onInvalidText();
  return text;
}

function isUnsigned({ logical_type: logical, converted_type: converted }: SchemaElement): boolean {
  return logical?.type === 'INTEGER' ? !logical.isSigned : (converted?.startsWith('UINT_') ?? false);
}

function decimalReader({ logical_type: logical, scale: convertedScale = 0 }: SchemaElement): Convert {
  const scale = logical?.type === 'DECIMAL' ? logical.scale : convertedScale;
  return (stored: Uint8Array | bigint | number) =>
    formatDecimal(stored instanceof Uint8Array ? signedIntegerOf(stored) : stored, scale);
}

function signedIntegerOf(bigEndian: Uint8Array): bigint {
  return BigInt.asIntN(bigEndian.length * 8, BigInt(`0x0${Buffer.from(bigEndian).toString('hex')}`));
}

function timestampConversionOf(element: SchemaElement, column: string, context: ConversionContext): Conversion {
  const { calendar } = context;
  const isInt96 = element.type === 'INT96';
  const nanosPerUnit = times.nanosPerUnitOf(element);
  // Spark never wrote a timestamp that has no zone in its legacy calendar.
  const hasNoZone = element.logical_type?.type === 'TIMESTAMP' && !element.logical_type.isAdjustedToUTC;
  const isLegacy = isInt96 ? calendar.isLegacyInt96 : calendar.isLegacy && !hasNoZone;
  const toUnits = inTurn(
    isInt96 ? (stored: bigint) => times.nanosOfInt96(stored, column) : undefined,
    isLegacy ? times.timestampRebaser(nanosPerUnit, calendar, column) : undefined,
  );
  if (context.timestamps === 'bigint') return { decode: inTurn(toUnits, (units: bigint) => units * nanosPerUnit) };
  return { decode: inTurn(toUnits, times.millisReader(nanosPerUnit, column, context.onCutDigits)), finish: toDate };
}

/** Gives the function that turns a column's values into the kind that it has over all files, if they need one. */
export function widenerOf(
  { kind, path }: Pick<Leaf, 'kind' | 'path'>,
  context: ConversionContext,
): Convert | undefined {
  const wanted = context.widenedColumns.get(JSON.stringify(path));
  if (wanted === undefined || wanted === kind) return undefined;
  if (wanted === 'bigint') return BigInt;
  if (wanted === 'decimal') return String;
  if (wanted === 'float' && kind === 'bigint') return (value: bigint) => exactNumberOf(value, describePath(path));
  if (wanted === 'timestamp' && context.timestamps === 'bigint') {
    return (date: Date) => BigInt(date.getTime()) * times.NANOS_PER_MILLI;
  }
  return undefined;
}

function exactNumberOf(value: bigint, column: string): number {
  if (BigInt(Number(value)) === value) return Number(value);
  const problem = `Column ${column} is a float in other files, and a number cannot hold its ${value}.`;
  throw new UnreadableValue(`${problem} Read the files apart, and convert one side.`);
}

/** A variant's values carry their own types, so the library decodes them, with these functions. */
export function variantParsersOf(column: string, context: ConversionContext): typeof DEFAULT_PARSERS {
  const timestamp = (nanosPerUnit: bigint) =>
    context.timestamps === 'bigint'
      ? (units: bigint) => units * nanosPerUnit
      : inTurn(times.millisReader(nanosPerUnit, column, context.onCutDigits), toDate)!;
  return {
    ...DEFAULT_PARSERS,
    dateFromDays: (day: number) => toDate(times.checkedMillis(day * times.DAY_MS, column)),
    timestampFromMicroseconds: timestamp(1000n),
    timestampFromNanoseconds: timestamp(1n),
  };
}
