import * as z from './zod.js';
import { parseBytes, parseMilliseconds } from './units.js';

/** Defines one setting. A value may come as text, from a manifest or a command line, or typed, from a program. */
export interface Setting<T> {
  schema: z.ZodType<T>;
  /** This is the default, as a user would write it. */
  fallback: string | number | boolean | undefined;
  description: string;
}

/** Makes the function that defines settings of one kind, such as sizes. `parse` returns undefined for a bad value. */
function kind<T>(expected: string, parse: (text: string) => T | undefined) {
  const schema = z.union([z.string(), z.number(), z.boolean()], `expected ${expected}`).transform((given, context) => {
    const value = parse(String(given));
    if (value === undefined) context.addIssue(`expected ${expected}`);
    return value as T;
  });
  function setting(fallback: undefined, description: string): Setting<T | undefined>;
  function setting(fallback: string | number | boolean, description: string): Setting<T>;
  function setting(fallback: Setting<T>['fallback'], description: string): Setting<T | undefined> {
    return { schema, fallback, description };
  }
  return setting;
}

function numberWhere(expected: string, holds: (value: number) => boolean) {
  return kind(expected, (text) => (text.trim() !== '' && holds(Number(text)) ? Number(text) : undefined));
}

const flags = new Map([
  ['true', true],
  ['false', false],
]);

export const text = kind('text', (given) => given);
export const flag = kind('true or false', (given) => flags.get(given.trim().toLowerCase()));
export const count = numberWhere('a whole number, 0 or more', (n) => Number.isSafeInteger(n) && n >= 0);
export const positiveCount = numberWhere('a whole number, 1 or more', (n) => Number.isSafeInteger(n) && n >= 1);
export const positiveNumber = numberWhere('a number above 0', (n) => Number.isFinite(n) && n > 0);
export const fraction = numberWhere('a number from 0 to 1', (n) => n >= 0 && n <= 1);
export const port = numberWhere('a port number', (n) => Number.isInteger(n) && n >= 0 && n <= 65535);
/** A size is parsed to bytes. A bare number means bytes. */
export const size = kind('a size such as 512m or 2g', (given) => parseBytes(given, 'b'));
export const sizeOrOff = kind('a size such as 10m, or -1', (given) =>
  given.trim() === '-1' ? -1 : parseBytes(given, 'b'),
);
/** An amount of memory is parsed to bytes. A bare number means mebibytes, as in Spark's memory settings. */
export const memory = kind('a size such as 512m or 2g', (given) => parseBytes(given, 'm'));
/** A duration is parsed to milliseconds. */
export const duration = kind('a time with its unit, such as 500ms, 10s or 2min', parseMilliseconds);

const MAX_TIMER_MS = 24 * 24 * 3600 * 1000;
/** A period is a duration that sets a timer. It is bounded, since Node treats 0 or more than 2^31 ms as 1 ms. */
export const period = kind('a time from 1ms to 24d, such as 500ms, 10s or 2min', (given) => {
  const milliseconds = parseMilliseconds(given) ?? 0;
  return milliseconds >= 1 && milliseconds <= MAX_TIMER_MS ? milliseconds : undefined;
});

export function oneOf<const Choice extends string>(...choices: Choice[]) {
  const find = (given: string) => choices.find((choice) => choice.toLowerCase() === given.trim().toLowerCase());
  return kind(`one of ${choices.join(', ')}`, find);
}
