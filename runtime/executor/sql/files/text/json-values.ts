// Parses JSON so that every number keeps its digits, and rewrites values as DuckDB reads them exactly.
import { randomBytes } from 'node:crypto';
import { RecordProblem, quoteValue } from '../../../../shared/formats/input/bad-records.js';
import { parseJson } from '../../../../shared/formats/json/parse.js';
import { cellReader } from '../../../../shared/table-formats/cell-reader.js';
import { integerRangeOf } from '../../../../shared/sql/files/common-type.js';
import { sqlOfType, type DataType, type StructType } from '../../../../shared/sql/values/data-type.js';
import { isRecord } from '../../../../shared/sql/values/records.js';
import { nameOfType } from '../../../../shared/sql/values/type-names.js';
import { SAMPLE_ADVICE } from './text-task.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;
/** Node 20 does not show a reviver the digits of a number, so each becomes a string that begins with this. */
const NUMBER_MARK = randomBytes(9).toString('base64url');
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Gives a record whose numbers `digitsOf` reads. */
export function parseRecord(text: string): Record<string, unknown> {
  if (!isRecord(parseJson(text, false))) {
    throw new RecordProblem(`${quoteValue(text)} is no object, so it is no row. Read such values with sc.jsonFile.`);
  }
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `"${NUMBER_MARK}${token}"`)));
}

/** Gives a number as the file spells it, or undefined for any other value. */
export function digitsOf(value: unknown): string | undefined {
  return typeof value === 'string' && value.startsWith(NUMBER_MARK) ? value.slice(NUMBER_MARK.length) : undefined;
}

const MARKED_NUMBER = new RegExp(`"${NUMBER_MARK}([^"]*)"`, 'g');

function jsonOf(value: unknown): string {
  return JSON.stringify(value).replace(MARKED_NUMBER, '$1');
}

/** It takes a value that is not null, gives JSON, and throws a RecordProblem if its type cannot hold the value. */
type Rewrite = (value: unknown) => string;

interface RewriteOptions {
  /** A field that the type lacks is an error, since the user did not choose to leave it out. */
  isInferred: boolean;
  onCutDigits: () => void;
}

/** `unreadKeys` are known, and left out. `prefix` names the struct in errors. */
export function structRewriter(
  type: StructType,
  unreadKeys: string[],
  prefix: string,
  options: RewriteOptions,
): Rewrite {
  const known = new Set([...unreadKeys, ...type.fields.map(({ name }) => name)]);
  const fields = type.fields.map(({ name, type: fieldType }) => ({
    name,
    key: JSON.stringify(name),
    rewrite: rewriterOf(fieldType, prefix + name, options),
  }));
  return (value) => {
    const record = value as Record<string, unknown>;
    const unknown = options.isInferred ? Object.keys(record).find((key) => !known.has(key)) : undefined;
    if (unknown !== undefined) throw new RecordProblem(`The field ${prefix}${unknown} is new. ${SAMPLE_ADVICE}`);
    const present = fields.filter(({ name }) => Object.hasOwn(record, name));
    return `{${present.map(({ name, key, rewrite }) => `${key}:${rewrite(record[name])}`).join(',')}}`;
  };
}

function rewriterOf(type: DataType, path: string, options: RewriteOptions): Rewrite {
  const rewrite = bareRewriterOf(type, path, options);
  return (value) => {
    if (value === null) return 'null';
    return hasKindOf(type, value) ? rewrite(value) : refuse(path, value, `is no ${nameOfType(type)}.`, options);
  };
}

function refuse(path: string, value: unknown, problem: string, { isInferred }: RewriteOptions): never {
  const text =
    typeof value === 'string' && digitsOf(value) === undefined ? quoteValue(value) : jsonOf(value).slice(0, 80);
  throw new RecordProblem(`In column ${path}, ${text} ${problem}${isInferred ? ` ${SAMPLE_ADVICE}` : ''}`);
}

/** As in Spark, a string column takes any value, as its JSON text. */
function hasKindOf(type: DataType, value: unknown): boolean {
  if (type.kind === 'list') return Array.isArray(value);
  if (type.kind === 'struct' || type.kind === 'map') return isRecord(value);
  const sql = sqlOfType(type);
  if (sql === 'VARCHAR') return true;
  if (sql === 'BOOLEAN') return typeof value === 'boolean';
  if (typeof value !== 'string') return false;
  const isNumber = digitsOf(value) !== undefined;
  if (integerRangeOf(type)) return isNumber;
  // JSON has no exact decimals and no NaN, so writers put those in strings.
  if (sql === 'DOUBLE' || sql === 'FLOAT') return isNumber || /^(?:NaN|-?Infinity)$/.test(value);
  return type.kind === 'decimal' || !isNumber;
}

function bareRewriterOf(type: DataType, path: string, options: RewriteOptions): Rewrite {
  if (type.kind === 'struct') return structRewriter(type, [], `${path}.`, options);
  if (type.kind === 'list') {
    const rewriteItem = rewriterOf(type.item, `${path}[]`, options);
    return (value) => `[${(value as unknown[]).map((item) => rewriteItem(item)).join(',')}]`;
  }
  if (type.kind === 'map') {
    const rewriteKey = rewriterOf(type.key, `${path}[]`, options);
    const rewriteValue = rewriterOf(type.value, `${path}[]`, options);
    const rewriteEntry = ([key, item]: [string, unknown]) => `${rewriteKey(key)}:${rewriteValue(item)}`;
    return (value) =>
      `{${Object.entries(value as object)
        .map(rewriteEntry)
        .join(',')}}`;
  }
  if (sqlOfType(type) === 'BOOLEAN') return String;
  const read = sqlOfType(type) === 'VARCHAR' ? checkedText : cellReader(type, {}, options.onCutDigits);
  return (value) => {
    try {
      return JSON.stringify(read(digitsOf(value) ?? (typeof value === 'string' ? value : jsonOf(value))));
    } catch (error) {
      if (error instanceof RecordProblem) refuse(path, value, error.text, options);
      throw error;
    }
  };
}

function checkedText(text: string): string {
  if (LONE_SURROGATE.test(text)) throw new RecordProblem('has half of a surrogate pair, which is no character.');
  return text;
}
