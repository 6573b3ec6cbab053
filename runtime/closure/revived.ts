import type { Origin } from './captured.js';

export interface Revived {
  origin: Origin;
  variables: Record<string, unknown>;
}

// A revived function never assigns to its variables, so it can be captured again with no inspector.
const revived = new WeakMap<object, Revived>();

export function markRevived(f: object, as: Revived): void {
  revived.set(f, as);
}

export function revivedAs(f: object): Revived | undefined {
  return revived.get(f);
}
