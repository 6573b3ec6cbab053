// Reads and writes JSON as Spark does. DuckDB's own functions round 1.5 into an integer, and write null fields.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import type { DataType, StructType } from '../../../shared/sql/values/data-type.js';
import { asText, cast } from './cast.js';
import { Typed } from './expression.js';
import { formatTime } from './format-time.js';
import { valueText } from './json-text.js';
import { fieldSql, nullIfAnyNull, structSql, withValues, type Sql } from './snippets.js';
import { textSql } from './to-text.js';
import {
  BIGINT,
  isBinary,
  isBoolean,
  isFloating,
  isInteger,
  isNumeric,
  isSame,
  isString,
  isTimestamp,
  listOf,
  STRING,
  TIMESTAMP,
} from './types.js';

/** DuckDB reads a fraction as a double, but keeps the text of one that an exponent such as this makes too large. */
const HUGE_EXPONENT = 'e9876543210';

/** Gives JSON in which long fractions keep all their digits, for `fromJsonValue`. */
export function withExactFractions(text: Typed): Typed {
  const longFraction = String.raw`(\d{8}\.\d+|\d\.\d{8,})(\s*[,\]}])`;
  return new Typed(String.raw`regexp_replace(${asText(text)}, '${longFraction}', '\1${HUGE_EXPONENT}\2', 'g')`, STRING);
}

function fromJsonScalar(json: string, type: DataType): string {
  const text = new Typed(`replace(json_extract_string(${json}, '$'), '${HUGE_EXPONENT}', '')`, STRING);
  if (isString(type)) return valueText(`CAST(replace(${json}, '${HUGE_EXPONENT}', '') AS JSON)`);
  const value = isBinary(type) ? `TRY(from_base64(${text}))` : cast(text, type, 'TRY_CAST');
  const ifKind = (kinds: string[], result: Sql) =>
    `WHEN json_type(${json}) IN (${kinds.map(quoteText).join(', ')}) THEN ${result}`;
  const integers = ['BIGINT', 'UBIGINT'];
  const numbers = isInteger(type) ? integers : [...integers, 'DOUBLE'];
  const branches = [ifKind(isNumeric(type) ? numbers : [isBoolean(type) ? 'BOOLEAN' : 'VARCHAR'], value)];
  if (type.kind === 'decimal') {
    branches.push(ifKind(['VARCHAR'], cast(new Typed(`replace(${text}, ',', '')`, STRING), type, 'TRY_CAST')));
  }
  // JSON has no such numbers, so they are written as text.
  if (isFloating(type)) branches.push(`WHEN regexp_full_match(${text}, 'NaN|[+-]?(Infinity|INF)') THEN ${value}`);
  if (isSame(type, TIMESTAMP)) {
    branches.push(ifKind(integers, `TRY(${cast(cast(text, BIGINT, 'TRY_CAST'), type, 'TRY_CAST')})`));
  }
  return `CASE ${branches.join(' ')} END`;
}

export function fieldsFromJson(json: string, { fields }: StructType): string {
  const struct = structSql(
    fields.map(({ name, type }) => {
      const field = `members[list_position(names, ${quoteText(name)})]`;
      return [name, withValues({ field }, fromJsonValue('field', type))];
    }),
  );
  // The lists are reversed since the last of two equal keys counts.
  const names = `list_reverse(json_keys(${json}))`;
  return withValues({ names, members: `list_reverse(json_extract(${json}, '$.*'))` }, struct);
}

/** A value that does not have its type becomes null. `json` is a name, so it may be used many times. */
export function fromJsonValue(json: string, type: DataType): string {
  const ifKind = (kind: string, sql: string) => `CASE WHEN json_type(${json}) = '${kind}' THEN ${sql} END`;
  switch (type.kind) {
    case 'struct':
      return ifKind('OBJECT', fieldsFromJson(json, type));
    case 'list':
      return ifKind(
        'ARRAY',
        `list_transform(json_extract(${json}, '$[*]'), lambda item: ${fromJsonValue('item', type.item)})`,
      );
    case 'map': {
      const keys = cast(new Typed(`json_keys(${json})`, listOf(STRING)), listOf(type.key));
      return ifKind(
        'OBJECT',
        `map(${keys}, list_transform(json_extract(${json}, '$.*'), lambda item: ${fromJsonValue('item', type.value)}))`,
      );
    }
    default:
      return fromJsonScalar(json, type);
  }
}

function quoted(text: Sql): string {
  return `CAST(to_json(${text}) AS VARCHAR)`;
}

function toJsonScalar(value: Typed): string {
  const { type } = value;
  if (isFloating(type)) return `if(isfinite(${value}), ${textSql(value)}, ${quoted(textSql(value))})`;
  if (isNumeric(type) || isBoolean(type)) return textSql(value);
  if (isBinary(type)) return quoted(`base64(${value})`);
  if (!isTimestamp(type)) return quoted(textSql(value));
  return quoted(formatTime(value, `yyyy-MM-dd'T'HH:mm:ss.SSS${isSame(type, TIMESTAMP) ? 'XXX' : ''}`));
}

/** Gives null for null. A struct's null fields are left out. */
export function toJsonText(value: Typed): string {
  const { type } = value;
  const orNull = (sql: string, part: DataType) => `coalesce(${toJsonText(new Typed(sql, part))}, 'null')`;
  const joined = (list: Sql, item: string) => `array_to_string(list_transform(${list}, lambda item: ${item}), ',')`;
  switch (type.kind) {
    case 'list':
      return `('[' || ${joined(value, orNull('item', type.item))} || ']')`;
    case 'map': {
      const key = quoted(textSql(new Typed(fieldSql('item', 'key'), type.key)));
      const entry = `${key} || ':' || ${orNull(fieldSql('item', 'value'), type.value)}`;
      return `('{' || ${joined(`map_entries(${value})`, entry)} || '}')`;
    }
    case 'struct': {
      const fields = type.fields.map((field) => {
        const label = quoteText(`${JSON.stringify(field.name)}:`);
        const text = toJsonText(new Typed(fieldSql('whole', field.name), field.type));
        return `${label} || ${text}`;
      });
      return withValues(
        { whole: value },
        nullIfAnyNull(['whole'], `'{' || concat_ws(',', ${fields.join(', ')}) || '}'`),
      );
    }
    default:
      return toJsonScalar(value);
  }
}
