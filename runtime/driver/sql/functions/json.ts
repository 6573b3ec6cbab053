// These are functions of JSON text. Text that is not JSON gives null.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { dataTypeOf, structOf, type ColumnType } from '../../../shared/sql/values/type-names.js';
import { check } from '../../arguments.js';
import type { ColumnOrName, Int, ValueOfType } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import { asText } from '../expressions/cast.js';
import { fieldsFromJson, fromJsonValue, toJsonText, withExactFractions } from '../expressions/json.js';
import { memberText, validJson, valueText } from '../expressions/json-text.js';
import { typedAs, withValues } from '../expressions/snippets.js';
import { INT, STRING } from '../expressions/types.js';
import { constant, scalar } from './define.js';

/**
 * Gives the value at a path such as `$.a.b[0]` as text. With one `[*]` in the path, several values make a JSON array.
 * @example
 * await spark.range(1).select({ x: getJsonObject(lit('{"a": {"b": [7]}}'), '$.a.b[0]') }).first(); // => { x: '7' }
 */
export function getJsonObject<A extends ColumnOrName>(column: A, path: string): Computed<string | null, A> {
  const steps = path.replace(/\['[^']*'\]|"[^"]*"/g, '.name');
  const isSupported = !/\.\*|\.\.|\[\*\].*\[\*\]/.test(steps);
  check(isSupported, 'A JSON path', 'made of names, indexes and at most one [*]', path);
  const pointer = quoteText(path.replace(/\['([^']*)'\]/g, (_, name) => `.${JSON.stringify(name)}`));
  return scalar('get_json_object', [column, constant(path)], (text) => {
    if (!path.startsWith('$')) return typedAs('NULL', STRING);
    const [, name] = /^\$\.(\w+)$/.exec(path) ?? [];
    if (name !== undefined) return memberText(text, name, 'first');
    if (!path.includes('[*]')) return valueText(`json_extract(${validJson(text)}, ${pointer})`);
    const values = `CAST(json_extract(${validJson(text)}, ${pointer}) AS VARCHAR[])`;
    // Spark leaves out a field that is null, but not an item.
    const found = steps.endsWith(']') ? values : `list_filter(${values}, lambda item: item <> 'null')`;
    return withValues(
      { found },
      "CASE WHEN len(found) = 1 THEN found[1] WHEN len(found) > 1 THEN '[' || array_to_string(found, ',') || ']' END",
    );
  });
}

/**
 * Reads JSON as a type, or as a struct with a schema such as `'a int, b string'`. A value that does not fit is null.
 * @example
 * await spark.range(1).select({ x: fromJson(lit('{"a": 1}'), { a: 'int', b: 'string' }) }).first();
 * // => { x: { a: 1, b: null } }
 */
export function fromJson<C extends ColumnOrName, const Type extends ColumnType>(
  column: C,
  schema: Type,
): Computed<ValueOfType<Type> | null, C> {
  const isFieldList = typeof schema === 'string' && !/^\s*(array|map|struct)\s*</i.test(schema);
  const type = isFieldList ? structOf(schema) : dataTypeOf(schema);
  const naming = type.kind === 'map' ? () => 'entries' : 'from_json';
  return scalar(naming, [column], (text) => {
    const document = validJson(sqlOfType(type).includes('DECIMAL(') ? withExactFractions(text) : text, {
      refusesControlCharacters: true,
    });
    const isBlank = String.raw`regexp_full_match(${asText(text)}, '\s*')`;
    return typedAs(`CASE WHEN NOT ${isBlank} THEN ${withValues({ document }, fromDocument(type))} END`, type);
  });
}

/** Spark takes a lone object for an array of one. */
function fromDocument(type: DataType): string {
  if (type.kind === 'struct') return fieldsFromJson('document', type);
  const parsed = fromJsonValue('document', type);
  if (type.kind !== 'list' || type.item.kind !== 'struct') return parsed;
  return `if(json_type(document) = 'OBJECT', [${fieldsFromJson('document', type.item)}], ${parsed})`;
}

/**
 * Writes a struct, an array or a map as JSON. A struct's null fields are left out.
 * @example
 * await spark.range(1).select({ x: toJson(struct('id')) }).first(); // => { x: '{"id":0}' }
 */
export function toJson<A extends ColumnOrName>(column: A): Computed<string | null, A> {
  return scalar('to_json', [column], toJsonText);
}

/**
 * Counts the items of a JSON array.
 * @example
 * await spark.range(1).select({ x: jsonArrayLength(lit('[1, 2]')) }).first(); // => { x: 2 }
 */
export function jsonArrayLength<A extends ColumnOrName>(column: A): Computed<Int | null, A> {
  return scalar('json_array_length', [column], (text) =>
    typedAs(
      withValues(
        { document: validJson(text) },
        "CASE WHEN json_type(document) = 'ARRAY' THEN json_array_length(document) END",
      ),
      INT,
    ),
  );
}

/**
 * Gives the keys of a JSON object.
 * @example
 * await spark.range(1).select({ x: jsonObjectKeys(lit('{"a": 1}')) }).first(); // => { x: ['a'] }
 */
export function jsonObjectKeys<A extends ColumnOrName>(column: A): Computed<string[] | null, A> {
  return scalar('json_object_keys', [column], (text) =>
    withValues({ document: validJson(text) }, "CASE WHEN json_type(document) = 'OBJECT' THEN json_keys(document) END"),
  );
}
