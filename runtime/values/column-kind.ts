/** How a column is laid out. Stored data holds these numbers: add to the end only. */
export const ColumnKind = {
  /** Each value in the general encoding. */
  General: 0,
  Integers: 1,
  Doubles: 2,
  /** The lengths, then all strings joined. */
  Strings: 3,
  /** Short arrays of one length: a column for each position. */
  Tuples: 4,
  /** Arrays: the lengths, then all items as one column. */
  Lists: 5,
  /** Plain objects with the same keys: the keys, then a column for each. */
  Structs: 6,
  /** A byte for each row that tells null, undefined or present, then a column of those present. */
  Optional: 7,
  Nulls: 8,
} as const;

export const Presence = { Null: 0, Undefined: 1, Present: 2 } as const;
