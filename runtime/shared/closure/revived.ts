import type { CallSite } from './call-site.js';
import type { Origin } from './captured.js';

interface Revived {
  origin: Origin;
  variables: Record<string, unknown>;
}

// A revived function never assigns to its variables, so it can be captured again with no inspector.
const revived = new WeakMap<object, Revived>();

// V8's profiler names no inlined function, and the source of an arrow function lacks the name of its variable.
const namesByPlace = new Map<string, string>();

export function markRevived(f: object, as: Revived): void {
  revived.set(f, as);
}

export function noteFunctionName({ file, line }: CallSite, name: string): void {
  namesByPlace.set(`${line} ${file}`, name);
}

/** Returns the name of the revived function that begins on a line, or an empty string. */
export function nameOfFunctionAt({ file, line }: CallSite): string {
  return namesByPlace.get(`${line} ${file}`) ?? '';
}

export function revivedAs(f: object): Revived | undefined {
  return revived.get(f);
}
