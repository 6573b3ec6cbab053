// A sample is what a look at some records of CSV or JSON has found. Samples are joined, and then give the types.
import { BrazierError } from '../errors.js';
import { normalName } from '../formats/csv/header.js';
import { settleTextType, widenTextType } from './text-types.js';
import { simpleType, type DataType } from '../sql/values/data-type.js';

/** A string is a type of `text-types.ts`. Null stands for a place where only nulls were seen. */
export type SeenType = null | string | { item: SeenType } | SeenStruct;

export interface SeenStruct {
  fields: [name: string, type: SeenType][];
}

export interface Sample {
  columns: SeenStruct;
  /** These two tell the size of a typical record. */
  records: number;
  bytes: number;
  /** Every record of the task's files was seen. */
  isComplete: boolean;
}

/** An object with more keys than this is a dictionary, and stays JSON text. */
const MAX_NESTED_FIELDS = 1000;

export const NO_SAMPLE: Sample = { columns: { fields: [] }, records: 0, bytes: 0, isComplete: true };

export function joinSamples(a: Sample, b: Sample, format: 'csv' | 'json'): Sample {
  return {
    // The names in CSV headers match whatever their case and stray spaces.
    columns: joinSeenStructs(a.columns, b.columns, format === 'csv' ? normalName : undefined),
    records: a.records + b.records,
    bytes: a.bytes + b.bytes,
    isComplete: a.isComplete && b.isComplete,
  };
}

/** Values of different kinds have only text in common. */
export function joinSeenTypes(a: SeenType, b: SeenType): SeenType {
  if (a === null || b === null || a === b) return a ?? b;
  if (typeof a === 'string' && typeof b === 'string') return widenTextType(a, b)!;
  if (typeof a === 'string' || typeof b === 'string') return 'VARCHAR';
  if ('item' in a && 'item' in b) return { item: joinSeenTypes(a.item, b.item) };
  if ('item' in a || 'item' in b) return 'VARCHAR';
  const struct = joinSeenStructs(a, b);
  return struct.fields.length > MAX_NESTED_FIELDS ? 'VARCHAR' : struct;
}

/** `keyOf` tells which names mean the same field. */
function joinSeenStructs(a: SeenStruct, b: SeenStruct, keyOf = (name: string) => name): SeenStruct {
  const fields = new Map(a.fields.map((field) => [keyOf(field[0]), field]));
  for (const [name, type] of b.fields) {
    const [knownName, knownType] = fields.get(keyOf(name)) ?? [name, null];
    fields.set(keyOf(name), [knownName, joinSeenTypes(knownType, type)]);
  }
  return { fields: [...fields.values()] };
}

/** `widensIntegers` makes every integer a BIGINT. */
export function settleSeenType(seen: SeenType, widensIntegers: boolean): DataType {
  if (seen === null || typeof seen === 'string') {
    return simpleType(seen === 'INTEGER' && widensIntegers ? 'BIGINT' : settleTextType(seen ?? undefined));
  }
  if ('item' in seen) return { kind: 'list', item: settleSeenType(seen.item, widensIntegers) };
  // A struct needs at least one field, and names that SQL can tell apart.
  if (seen.fields.length === 0 || unusableNameOf(seen) !== undefined) return simpleType('VARCHAR');
  const fields = seen.fields.map(([name, type]) => ({ name, type: settleSeenType(type, widensIntegers) }));
  return { kind: 'struct', fields };
}

export function refuseUnusableNames(columns: SeenStruct, where: string): void {
  const name = unusableNameOf(columns);
  if (name === undefined) return;
  const problem = `${where} has a column ${JSON.stringify(name)}, whose name is empty or differs from another only in case.`;
  throw new BrazierError('BAD_FILE', `${problem} Give a schema that names the columns to read.`);
}

function unusableNameOf({ fields }: SeenStruct): string | undefined {
  const seen = new Set(['']);
  for (const [name] of fields) {
    if (seen.has(name.toLowerCase()) || name.includes('\0')) return name;
    seen.add(name.toLowerCase());
  }
  return undefined;
}
