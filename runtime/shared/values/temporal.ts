// Temporal values travel as the text that they print, which holds all of their state. Not every Node has them.

export interface TemporalValue {
  toString(options?: { calendarName: 'always' }): string;
}

interface TemporalClass {
  prototype: TemporalValue;
  from(text: string): object;
}

const NAMES = 'Duration Instant PlainDate PlainDateTime PlainMonthDay PlainTime PlainYearMonth ZonedDateTime';

/** Returns the classes by their names. A polyfill's do not count, because executors may not have installed it. */
export function temporalClasses(): [name: string, type: TemporalClass][] {
  const namespace = Reflect.get(globalThis, 'Temporal') as Record<string, TemporalClass> | undefined;
  const isNative = namespace && String(namespace.Instant).includes('[native code]');
  return isNative ? NAMES.split(' ').map((name) => [`Temporal.${name}`, namespace[name]]) : [];
}
