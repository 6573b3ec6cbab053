import type { CallSite } from './call-site.js';

/** A value, usually a function, with all that it refers to, as it was at one moment. Plain data. */
export interface Captured<T = unknown> {
  bytes: Uint8Array;
  /** A short name for the code alone. Compiled loops are shared between functions for which it is the same. */
  codeId: string;
  site: CallSite;
  /** What travels in the place of each handle. It holds ids of this run, and so is kept out of the bytes. */
  standIns?: Captured[];
  /** Where its functions and libraries are. That differs between runs, and so is kept out of the bytes. */
  origins?: Origin[];
  /** Never set: it only carries the type. */
  type?: T;
}

export interface Origin {
  file: string;
  line: number;
  /** Where a compiler has moved it, and the original line of each of its lines. */
  compiled?: { firstLine: number; lines: number[] };
  /** Set for a class. */
  identity?: ClassIdentity;
}

export interface ClassIdentity {
  /** A hash of the class's name, source and captures. */
  id: string;
  /** The first id that the class had. Its captures may have changed since, and `instanceof` must hold all the same. */
  family: string;
}

/** How an object that is not plain data is written. Stored data holds these numbers: add to the end only. */
export enum Kind {
  OwnName,
  StandIn,
  Library,
  Function,
  Bound,
  Prototype,
  Instance,
  Require,
}
