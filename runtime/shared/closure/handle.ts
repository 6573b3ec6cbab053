import type { Captured } from './captured.js';

export const TRAVELS_AS = Symbol('brazier.travelsAs');

/** A handle is an object of Brazier's own that stands for something kept elsewhere, such as a broadcast. */
export interface Handle {
  [TRAVELS_AS](): StandIn;
}

/** A stand-in travels in the place of a handle. */
export interface StandIn<State extends object = object> {
  /** This must travel by name. What it returns may serve many tasks of a slot, and should be a Handle too. */
  revive(state: State): object;
  /** The state is anything that can be captured, ids of this run included. A property may be a Captured. */
  state: State;
  /** The result is the same in two runs exactly if the handle gives tasks the same values. */
  fingerprint(): string;
}

// The key is the bytes, so that a copy of the Captured object keeps the handles too.
const handles = new WeakMap<Uint8Array, Handle[]>();

export function isHandle(value: object): value is Handle {
  return TRAVELS_AS in value;
}

/** Keeps the handles from being collected for as long as the captured value lives. */
export function keepHandles({ bytes }: Captured, used: Handle[]): void {
  if (used.length > 0) handles.set(bytes, used);
}

/** Returns the handles that a value uses, also through other handles. Only the thread that captured it knows them. */
export function handlesOf({ bytes }: Captured): Handle[] {
  return handles.get(bytes) ?? [];
}
