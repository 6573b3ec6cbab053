/** These are the layouts of a column. Stored data holds these numbers: add to the end only. */
export const ColumnKind = {
  /** Each value is in the general encoding. */
  General: 0,
  Integers: 1,
  Doubles: 2,
  /** The lengths come first, and then all strings joined. */
  Strings: 3,
  /** Short arrays of one length get a column for each position. */
  Tuples: 4,
  /** Other arrays are stored as their lengths, and then all items as one column. */
  Lists: 5,
  /** Plain objects with the same keys are stored as those keys, and then a column for each. */
  Structs: 6,
  /** A byte for each row tells null, undefined or present. A column of those present follows. */
  Optional: 7,
  Nulls: 8,
  // The layouts from here on are only for transient columns.
  Booleans: 9,
  Dates: 10,
  /**
   * Instances, and objects whose keys differ, start with an empty object of their prototype. The first fields that all
   * of them have follow as in Structs. Each other field then has its key, the rows that have it, and a column.
   */
  Objects: 11,
  /** A byte for each row tells its type. A column for each type follows. */
  Mixed: 12,
  /**
   * Objects of one shape start with their layout and their classes. A row of a fixed size for each follows, then all
   * strings joined, and then a column for each part that has no one type.
   */
  Rows: 13,
} as const;

export const MAX_TUPLE_WIDTH = 4;

export const Presence = { Null: 0, Undefined: 1, Present: 2 } as const;
