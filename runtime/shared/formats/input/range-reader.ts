import type { FileRange } from '../../file-options/plans.js';

/** Reads part of a file, and gives its records in batches. */
export type RangeReader = (range: FileRange) => Iterable<unknown[]>;
