// How the values of one leaf column become JavaScript's.
import type { SchemaElement } from 'hyparquet';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { formatDecimal } from '../decimals.js';

export type Parsers = typeof DEFAULT_PARSERS;

export interface Leaf {
  /** What the library is told. */
  element: SchemaElement;
  /** Applied afterwards, to what is not null. */
  finish?: (value: unknown) => unknown;
}

const text = new TextDecoder('utf-8', { ignoreBOM: true });

export function parsersFor(timestamps: 'date' | 'bigint', onRounding: () => void): Parsers {
  const timestamp = (nanosPerUnit: bigint) => {
    const unitsPerMilli = 1_000_000n / nanosPerUnit;
    if (timestamps === 'bigint') return (units: bigint) => units * nanosPerUnit;
    return (units: bigint) => {
      const rest = units % unitsPerMilli;
      if (rest !== 0n) onRounding();
      return new Date(Number(units / unitsPerMilli) - (rest < 0n ? 1 : 0));
    };
  };
  return {
    ...DEFAULT_PARSERS,
    stringFromBytes: (bytes: Uint8Array) => bytes && text.decode(bytes),
    // The library would round long integers in it.
    jsonFromBytes: (bytes: Uint8Array) => bytes && text.decode(bytes),
    timestampFromMilliseconds: timestamp(1_000_000n),
    timestampFromMicroseconds: timestamp(1000n),
    timestampFromNanoseconds: timestamp(1n),
  } as Parsers;
}

export function leafOf(element: SchemaElement): Leaf {
  const { converted_type: converted, logical_type: logical } = element;
  if (converted === 'ENUM' || logical?.type === 'ENUM') return { element: { ...element, converted_type: 'UTF8' } };
  if (logical?.type === 'DATE') return { element: { ...element, converted_type: 'DATE' } };
  if (converted !== 'DECIMAL' && logical?.type !== 'DECIMAL') return { element };
  // The library would round a decimal to a number, so it is left to read the bare integer.
  const scale = logical?.type === 'DECIMAL' ? logical.scale : (element.scale ?? 0);
  return {
    element: { ...element, converted_type: undefined, logical_type: undefined },
    finish: (value) => formatDecimal(value instanceof Uint8Array ? signed(value) : (value as bigint | number), scale),
  };
}

function signed(bytes: Uint8Array): bigint {
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${Buffer.from(bytes).toString('hex')}`));
}
