// A decimal is a string in JavaScript, and a day is a Date. This finds out whether such values still have that form.
import { types as builtIns } from 'node:util';
import { fieldOf, isRecord } from './records.js';

/** It leads to values within a record. A step is a field's name, or null for all the values of a list or a map. */
export type ValuePath = (string | null)[];

/** These are the most digits that were seen on each side of the decimal point. Days have none. */
export interface Digits {
  whole: number;
  scale: number;
}

/** A leading zero marks a code, which must stay text. */
const DECIMAL = /^-?(?:0|([1-9]\d*))(?:\.(\d+))?$/;
const DAY_MS = 86_400_000;

export const NO_DIGITS: Digits = { whole: 0, scale: 0 };

/** Null stands for values of which some are no decimal or no day. */
export function widenDigits(a: Digits | null, b: Digits | null): Digits | null {
  return a && b && { whole: Math.max(a.whole, b.whole), scale: Math.max(a.scale, b.scale) };
}

export function digitsAt(value: unknown, path: ValuePath, depth = 0): Digits | null {
  if (value === null || value === undefined) return NO_DIGITS;
  if (depth === path.length) return digitsOf(value as string | Date);
  const step = path[depth];
  if (step !== null) return digitsAt(isRecord(value) ? fieldOf(value, step) : null, path, depth + 1);
  let digits: Digits | null = NO_DIGITS;
  for (const item of itemsOf(value)) digits = widenDigits(digits, digitsAt(item, path, depth + 1));
  return digits;
}

function itemsOf(container: unknown): Iterable<unknown> {
  if (builtIns.isMap(container)) return container.values();
  return Symbol.iterator in Object(container) ? (container as Iterable<unknown>) : Object.values(container as object);
}

function digitsOf(value: string | Date): Digits | null {
  if (typeof value !== 'string') return value.getTime() % DAY_MS === 0 ? NO_DIGITS : null;
  const match = DECIMAL.exec(value);
  return match && { whole: match[1]?.length ?? 0, scale: match[2]?.length ?? 0 };
}
