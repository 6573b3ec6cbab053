// Runs the cases whose answers record.py took from PySpark.
import { readFileSync } from 'node:fs';
import * as sql from 'brazier/sql';

const read = (file) => JSON.parse(readFileSync(new URL(file, import.meta.url), 'utf8'));

export const frameCases = read('frames.json');
export const columnCases = read('columns.json');

/** What our error must say where Spark refuses, by the start of the name of Spark's error. */
const CAUSES = Object.entries({
  DIVIDE_BY_ZERO: /by zero/,
  REMAINDER_BY_ZERO: /by zero/,
  ARITHMETIC_OVERFLOW: /overflow|out of range/i,
  BINARY_ARITHMETIC_OVERFLOW: /overflow/i,
  CAST_: /cannot be cast/,
  NUMERIC_VALUE_OUT_OF_RANGE: /cannot be cast/,
  CANNOT_PARSE_TIMESTAMP: /could not be parsed/,
  UNRESOLVED_: /There is no .*column named/,
  FIELD_NOT_FOUND: /There is no field named/,
  AMBIGUOUS_REFERENCE: /ambiguous/,
  DATATYPE_MISMATCH: /Expected|no cast/,
  INVALID_ARRAY_INDEX: /out of bounds/,
  INVALID_INDEX_OF_ZERO: /index 0/,
  MISSING_: /neither a key|needs an aggregate/,
  DUPLICATED_MAP_KEY: /unique/,
  USER_RAISED_EXCEPTION: /no good/,
});

export function causeOf(refused) {
  return CAUSES.find(([name]) => refused.startsWith(name))?.[1] ?? /./;
}

function typed(value, type) {
  if (value === null) return null;
  if (type === 'date' || type === 'timestamp') return new Date(value);
  if (type === 'number') return Number(value);
  return type === 'bigint' ? BigInt(value) : value;
}

/** Gives a function that evaluates a case's code, with the tables and all exports in scope. */
export function evaluatorFor(spark, arrange) {
  const names = { ...sql };
  for (const [name, { schema, rows }] of Object.entries(read('tables.json'))) {
    const types = Object.values(schema);
    const records = rows.map((row) => row.map((value, index) => typed(value, types[index])));
    names[name] = arrange(spark.createDataFrame(records, schema));
  }
  return (code) => new Function(...Object.keys(names), `return ${code}`)(...Object.values(names));
}

/** Gives a value as record.py writes it. Libraries differ in the last digits of a double, so those are dropped. */
export function comparable(value) {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (typeof value === 'number') return Number.isSafeInteger(value) ? value + 0 : Number(value.toPrecision(13));
  if (typeof value === 'string' && /^-?\d\d?\.\d{14,16}$/.test(value)) return String(comparable(Number(value)));
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value) || value instanceof Uint8Array) return Array.from(value, comparable);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, comparable(field)]));
}

/** Gives a DataFrame's names, types and rows, in Spark's words. */
export async function answerOf(frame) {
  const fields = await frame.dtypes();
  const columns = fields.map(([name]) => name);
  const rows = (await frame.collect()).map((row) => comparable(columns.map((name) => row[name])));
  return { columns, types: fields.map(([, type]) => type.replaceAll('number', 'double')), rows };
}

/** Gives the DataFrame of the cases' columns, after a column by which its rows are sorted. */
export function frameOfColumns(evaluate, cases) {
  const [{ table, groupBy }] = cases;
  const columns = cases.map(({ code }) => code).join(', ');
  return evaluate(groupBy ? `${table}.groupBy('${groupBy}').agg(${columns})` : `${table}.select('id', ${columns})`);
}
