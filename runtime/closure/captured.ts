import type { CallSite } from './call-site.js';

/** A value, usually a function, with all that it refers to, as it was at one moment. Plain data. */
export interface Captured<T = unknown> {
  bytes: Uint8Array;
  /** A short name for the code alone. Compiled loops are shared between functions for which it is the same. */
  codeId: string;
  site: CallSite;
  /** What travels in the place of each handle. It holds ids of this run, and so is kept out of the bytes. */
  standIns?: Captured[];
  /** Never set: it only carries the type. */
  type?: T;
}
