import { createHash } from 'node:crypto';
import type { Captured } from './captured.js';
import { handlesOf, TRAVELS_AS } from './handle.js';

/**
 * Returns a hash of the code, the captured values and the versions of the libraries that they name. It is the same in two
 * runs of a program, wherever in its files the code stands. Call it on the thread that captured the value.
 */
export function fingerprintOf(captured: Captured): string {
  const handles = handlesOf(captured).map((handle) => handle[TRAVELS_AS]().fingerprint());
  return createHash('sha256').update(captured.bytes).update(JSON.stringify(handles)).digest('hex');
}
