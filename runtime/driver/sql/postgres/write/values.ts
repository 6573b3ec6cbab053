// Gives the SQL by which DuckDB spells a value as the text that a column of Postgres takes.
import { BrazierError } from '../../../../shared/errors.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';
import { NULL_TYPE, simpleType, sqlOfType, TIMESTAMP, type DataType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import { nameOfType } from '../../../../shared/sql/values/type-names.js';
import { jsonValue, scalarText } from '../../../../shared/table-formats/output-values.js';
import type { PostgresColumn } from '../server/columns.js';

const JSON_TYPES = ['json', 'jsonb'];
const TEXT_TYPES = ['text', 'varchar'];
const INTEGER_TYPES = ['int2', 'int4', 'int8'];
const ZONELESS_TYPES = ['timestamp', 'date', 'time'];

/** The field is a column of the query's `result`. */
export function encodedValue(field: Field, column: PostgresColumn): string {
  const value = `result.${quoteName(field.name)}`;
  const type = parseType(field.type);
  const isArray = column.dimensions > 0 && type.kind === 'list';
  const text = isArray ? arrayValue(value, type.item, column, 0) : itemValue(value, type, column);
  if (text !== undefined) return text;
  const problem = `Column ${field.name} is ${nameOfType(type)}, which its column in Postgres cannot take.`;
  const rule = 'Bytes go only to a bytea, an array to an array, and any nested value to json, jsonb or text.';
  throw new BrazierError('INVALID_TYPE', `${problem} ${rule}`);
}

/** `depth` keeps the parameters of nested lambdas apart. */
function arrayValue(value: string, itemType: DataType, column: PostgresColumn, depth: number): string | undefined {
  const item = `element${depth}`;
  const isNested = itemType.kind === 'list' && !JSON_TYPES.includes(column.type);
  const text = isNested ? arrayValue(item, itemType.item, column, depth + 1) : itemValue(item, itemType, column);
  if (text === undefined) return undefined;
  const written = isNested ? text : `'"' || replace(replace(${text}, '\\', '\\\\'), '"', '\\"') || '"'`;
  const items = `array_to_string(list_transform(${value}, lambda ${item}: coalesce(${written}, 'NULL')), ',')`;
  const array = `concat('{', ${items}, '}')`;
  if (depth === 0) return `CASE WHEN ${value} IS NOT NULL THEN ${array} END`;
  // Postgres would make [] of [[]], and would take [null] for an array of one dimension.
  const problem = `The column ${column.name} has a null or empty array within an array, which Postgres holds only in jsonb.`;
  return `CASE WHEN len(${value}) > 0 THEN ${array} ELSE error(${quoteText(problem)}) END`;
}

/** Gives nothing if the column would take the text, and make something else of it. */
function itemValue(value: string, type: DataType, { type: target, name }: PostgresColumn): string | undefined {
  const sql = sqlOfType(type);
  if (sql === NULL_TYPE) return 'CAST(NULL AS VARCHAR)';
  const isNested = type.kind !== 'simple' && type.kind !== 'decimal';
  if (JSON_TYPES.includes(target) || (isNested && TEXT_TYPES.includes(target))) return jsonText(value, type);
  if (isNested || (sql === 'BLOB') !== (target === 'bytea')) return undefined;
  if (INTEGER_TYPES.includes(target) && (type.kind === 'decimal' || sql === 'DOUBLE' || sql === 'FLOAT')) {
    // Postgres refuses 1.0 for an integer. A fraction keeps its text, and so is refused.
    const whole = `CASE WHEN ${value} = trunc(${value}) THEN TRY_CAST(${value} AS BIGINT) END`;
    return `coalesce(CAST(${whole} AS VARCHAR), ${scalarValue(value, type)})`;
  }
  // Both of these casts go by the session's time zone.
  if (sql === TIMESTAMP && ZONELESS_TYPES.includes(target)) return castValue(value, 'TIMESTAMP');
  if ((sql === 'TIMESTAMP' || sql === 'DATE') && target === 'timestamptz') return castValue(value, TIMESTAMP);
  if (sql === 'TIMESTAMP_NS' && !TEXT_TYPES.includes(target)) return withoutNanoseconds(value, name);
  return scalarValue(value, type);
}

/** A string is taken to be JSON already. */
function jsonText(value: string, type: DataType): string {
  if (['VARCHAR', 'JSON'].includes(sqlOfType(type))) return `CAST(${value} AS VARCHAR)`;
  return `CASE WHEN ${value} IS NOT NULL THEN CAST(to_json(${jsonValue(value, type)}) AS VARCHAR) END`;
}

function castValue(value: string, type: string): string {
  return scalarValue(`CAST(${value} AS ${type})`, simpleType(type));
}

function withoutNanoseconds(value: string, column: string): string {
  const problem = `, in the column ${column}, has nanoseconds, which Postgres cannot hold. Cast it to timestamp_ntz.`;
  const text = `CAST(${value} AS VARCHAR)`;
  return `CASE WHEN nanosecond(${value}) % 1000 <> 0 THEN error(${text} || ${quoteText(problem)}) ELSE ${text} END`;
}

/** Gives the text that Postgres reads as the same value, of its own like type. */
export function scalarValue(value: string, type: DataType): string {
  switch (sqlOfType(type)) {
    case 'BLOB':
      return `'\\x' || hex(${value})`;
    case 'DATE':
    case 'TIMESTAMP':
      return timeText(value, value, '');
    case TIMESTAMP:
      return timeText(value, `make_timestamp(epoch_us(${value}))`, '+00');
    default:
      return scalarText(value, type);
  }
}

/** DuckDB writes the era after the date, and Postgres at the end. */
function timeText(value: string, zoneless: string, offset: string): string {
  const text = `CAST(${zoneless} AS VARCHAR)${offset && ` || '${offset}'`}`;
  return `CASE WHEN NOT isfinite(${value}) THEN CAST(${value} AS VARCHAR)
    WHEN ${zoneless} < '0001-01-01' THEN replace(${text}, ' (BC)', '') || ' BC' ELSE ${text} END`;
}
