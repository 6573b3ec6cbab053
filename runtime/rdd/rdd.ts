import { Checkpointing } from './checkpointing.js';

/** An immutable, partitioned collection. Transformations are lazy and synchronous; actions return promises. */
export class RDD<T> extends Checkpointing<T> {}
