// This checks values against a column's type, and gives them as the library takes them.
import { parseDecimal, rescale } from '../../values/decimals.js';
import { hasFields, kindOf, unwritable } from '../output/encoder.js';
import { isList } from './infer.js';
import type { DecimalType, Scalar, Type } from '../../file-options/parquet-schema.js';

type Prepare = (value: unknown) => unknown;

/** This counts about how many bytes the values take. */
interface Tally {
  bytes: number;
}

const DAY_MS = 86_400_000;
const isDate = (value: unknown): value is Date => value instanceof Date && !Number.isNaN(value.getTime());
const isNumber = (value: unknown) => typeof value === 'number';

function toInteger(value: unknown, bits: number): bigint | undefined {
  const integer = Number.isSafeInteger(value) ? BigInt(value as number) : value;
  return typeof integer === 'bigint' && BigInt.asIntN(bits, integer) === integer ? integer : undefined;
}

/** Each gives undefined for a value that its type cannot hold. */
const SCALARS: Record<Scalar, Prepare> = {
  string: (value) => (typeof value === 'string' ? value : undefined),
  boolean: (value) => (typeof value === 'boolean' ? value : undefined),
  binary: (value) => (value instanceof Uint8Array ? new Uint8Array(value) : undefined),
  float: (value) =>
    isNumber(value) && Number.isFinite(Math.fround(value)) === Number.isFinite(value) ? value : undefined,
  number: (value) => (isNumber(value) || toInteger(value, 54) !== undefined ? Number(value) : undefined),
  int: (value) => (toInteger(value, 32) === undefined ? undefined : Number(value)),
  bigint: (value) => toInteger(value, 64),
  date: (value) => (isDate(value) && value.getTime() % DAY_MS === 0 ? value.getTime() / DAY_MS : undefined),
  timestamp: (value) => (isDate(value) ? BigInt(value.getTime()) * 1000n : undefined),
};

function decimalPreparer({ precision, scale }: DecimalType): Prepare {
  const limit = 10n ** BigInt(precision);
  return (value) => {
    const decimal = typeof value === 'object' ? undefined : parseDecimal(String(value));
    const unscaled = decimal && rescale(decimal, scale);
    return unscaled !== undefined && -limit < unscaled && unscaled < limit ? unscaled : undefined;
  };
}

function barePreparer(type: Type, path: string, tally: Tally): Prepare {
  switch (type.kind) {
    case 'decimal':
      return decimalPreparer(type);
    case 'list': {
      const prepareItem = preparerOf(type.item, `${path}[]`, tally);
      return (value) => (isList(value) ? Array.from(value, prepareItem) : undefined);
    }
    case 'struct': {
      const fields = type.fields.map(([name, field]) => [name, preparerOf(field, `${path}.${name}`, tally)] as const);
      const names = new Set(type.fields.map(([name]) => name));
      return (value) => {
        if (!hasFields(value)) return undefined;
        refuseExtraFields(value, names, `${path}.`);
        return Object.fromEntries(fields.map(([name, prepare]) => [name, prepare(fieldOf(value, name))]));
      };
    }
    default:
      return SCALARS[type.kind as Scalar];
  }
}

export function fieldOf(row: Record<string, unknown>, name: string): unknown {
  return name in Object.prototype && !Object.hasOwn(row, name) ? undefined : row[name];
}

export function refuseExtraFields(row: object, names: Set<string>, prefix = ''): void {
  const extra = Object.keys(row).find((key) => !names.has(key));
  if (extra !== undefined) throw unwritable(`A record has the field ${prefix}${extra}, and the schema has not.`);
}

export function preparerOf(type: Type, path: string, tally: Tally): Prepare {
  const prepare = barePreparer(type, path, tally);
  const name = type.kind === 'decimal' ? `decimal(${type.precision},${type.scale})` : type.kind;
  return (value) => {
    tally.bytes += 16 + (typeof value === 'string' || value instanceof Uint8Array ? value.length : 0);
    if (value === null || value === undefined) return null;
    const prepared = prepare(value);
    if (prepared !== undefined) return prepared;
    const text = shortTextOf(value);
    throw unwritable(`Column ${path} has the type ${name}, which cannot hold ${kindOf(value)} ${text}`.trim() + '.');
  };
}

/** Gives what an error shows of a value, which is nothing for most objects. */
function shortTextOf(value: unknown): string {
  if (isDate(value)) return value.toJSON();
  return typeof value === 'object' ? '' : String(value).slice(0, 80);
}
