// Gives each column of Postgres a type, and the SQL by which DuckDB makes its values from Postgres's text.
import { BrazierError } from '../../../../shared/errors.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';
import {
  MAX_PRECISION,
  simpleType,
  sqlOfType,
  TIMESTAMP,
  type DataType,
} from '../../../../shared/sql/values/data-type.js';
import { nameOfType } from '../../../../shared/sql/values/type-names.js';
import type { PostgresColumn } from '../server/columns.js';

/** This is a column with the type that the user gave it, if any. */
export interface SourceColumn extends PostgresColumn {
  customType?: DataType;
}

/** Any other type is read as its text. */
const TYPES: Record<string, string | undefined> = {
  bool: 'BOOLEAN',
  int2: 'SMALLINT',
  int4: 'INTEGER',
  int8: 'BIGINT',
  oid: 'BIGINT',
  float4: 'FLOAT',
  float8: 'DOUBLE',
  date: 'DATE',
  timestamp: 'TIMESTAMP',
  timestamptz: TIMESTAMP,
  bytea: 'BLOB',
};

const STRING = simpleType('VARCHAR');
/** Spark gives this type to a `numeric` that has no precision. */
const ANY_NUMERIC = { kind: 'decimal', precision: MAX_PRECISION, scale: 18 } as const;

export function typeOfColumn(column: SourceColumn): DataType {
  if (column.customType) return column.customType;
  let type = ownItemType(column);
  for (let level = 0; level < column.dimensions; level++) type = { kind: 'list', item: type };
  return type;
}

function ownItemType({ type, modifier }: PostgresColumn): DataType {
  if (type !== 'numeric') return simpleType(TYPES[type] ?? 'VARCHAR');
  if (modifier < 0) return ANY_NUMERIC;
  // After a header of 4, the precision is in the upper 16 bits, and the scale in the lowest 11, with a sign.
  const digits = (modifier - 4) >> 16;
  const scale = ((modifier - 4) << 21) >> 21;
  const precision = scale < 0 ? digits - scale : Math.max(digits, scale);
  return precision > MAX_PRECISION ? STRING : { kind: 'decimal', precision, scale: Math.max(0, scale) };
}

export function checkCustomType(column: PostgresColumn, customType: DataType): void {
  const { item, depth } = unwrapLists(customType);
  const sql = sqlOfType(item);
  const isNumber = column.type === 'numeric' && (item.kind === 'decimal' || sql === 'DOUBLE');
  const itemFits = sql === 'VARCHAR' || sql === sqlOfType(ownItemType(column)) || isNumber;
  const isCustomArray = depth > 0;
  const isStoredArray = column.dimensions > 0;
  const depthFits = isCustomArray === isStoredArray || sqlOfType(customType) === 'VARCHAR';
  if (itemFits && depthFits) return;
  const problem = `customSchema cannot make ${column.name} ${nameOfType(customType)}.`;
  const rule = 'It makes any column a string, a numeric a number or any decimal, and an array deeper or shallower.';
  throw new BrazierError('INVALID_TYPE', `${problem} ${rule} For other types, cast the column.`);
}

function unwrapLists(type: DataType): { item: DataType; depth: number } {
  if (type.kind !== 'list') return { item: type, depth: 0 };
  const { item, depth } = unwrapLists(type.item);
  return { item, depth: depth + 1 };
}

/** Gives what Postgres is to select. DuckDB cannot parse Postgres's arrays, so they come as JSON arrays of text. */
export function selectedValue(column: SourceColumn): string {
  const name = quoteName(column.name);
  return typeOfColumn(column).kind === 'list' ? `to_json(${name}::text[])` : name;
}

/** `text` is DuckDB's SQL for the text that Postgres sent. */
export function decodedValue(text: string, column: SourceColumn): string {
  const type = typeOfColumn(column);
  const { depth } = unwrapLists(type);
  if (depth === 0) return decode(text, type, column);
  // Postgres does not hold an array to the dimensions that its column declares.
  const hasDepth = `regexp_matches(${text}, '^\\[{${depth}}[^\\[]') OR ${text} = '[]'`;
  const texts = `from_json(${text}, '${'['.repeat(depth)}"VARCHAR"${']'.repeat(depth)}')`;
  const problem = `is an array that does not have ${depth} ${depth === 1 ? 'dimension' : 'dimensions'}`;
  const failure = failureOf(text, column, problem, "[['int']] or 'string'");
  return `CASE WHEN ${hasDepth} THEN ${decode(texts, type, column)} WHEN ${text} IS NOT NULL THEN ${failure} END`;
}

function decode(text: string, type: DataType, column: SourceColumn): string {
  if (type.kind === 'list') {
    const item = `item${unwrapLists(type).depth}`;
    return `list_transform(${text}, lambda ${item}: ${decode(item, type.item, column)})`;
  }
  if (type.kind === 'decimal') return decodeDecimal(text, type, column);
  const sql = sqlOfType(type);
  switch (sql) {
    case 'VARCHAR':
      return text;
    case 'BLOB':
      return `unhex(substr(${text}, 3))`;
    case 'DATE':
    case 'TIMESTAMP':
    case TIMESTAMP: {
      const withEraAfterDate = `regexp_replace(${text}, '^(\\S+)(.*) BC$', '\\1 (BC)\\2')`;
      return `CAST(CASE WHEN suffix(${text}, ' BC') THEN ${withEraAfterDate} ELSE ${text} END AS ${sql})`;
    }
    default:
      return `CAST(${text} AS ${sql})`;
  }
}

/** NaN and numbers that are too large are errors. So are digits that would be rounded off, unless the user asked. */
function decodeDecimal(text: string, type: DataType, column: SourceColumn): string {
  const failure = failureOf(text, column, `does not fit ${nameOfType(type)}`, "'number', 'string' or 'decimal(30,2)'");
  const value = `coalesce(TRY_CAST(${text} AS ${sqlOfType(type)}), ${failure})`;
  if (type !== ANY_NUMERIC) return value;
  const { scale } = ANY_NUMERIC;
  const losesDigits = `strlen(${text}) > ${scale} AND regexp_matches(${text}, '\\.\\d{${scale},}[1-9]')`;
  return `CASE WHEN ${losesDigits} THEN ${failure} ELSE ${value} END`;
}

/** For a null it gives null, and no error. */
function failureOf(text: string, { name }: SourceColumn, problem: string, examples: string): string {
  const advice = `Give the column a type in customSchema, such as ${examples}.`;
  return `error(left(${text}, 100) || ${quoteText(`, in the column ${name} from Postgres, ${problem}. ${advice}`)})`;
}
