// Gives the SQL that spells a value for each format, so that Spark and Brazier read back what was written.
import { FORMULA, NEGATIVE_NUMBER } from '../formats/csv/write.js';
import { quoteName, quoteText } from '../sql/schema/quote.js';
import { simpleType, sqlOfType, TIMESTAMP, type DataType } from '../sql/values/data-type.js';

/** DuckDB would write these integers as doubles, and Spark cannot read a UUID. */
const PARQUET_TYPES: Record<string, DataType> = {
  HUGEINT: { kind: 'decimal', precision: 38, scale: 0 },
  UHUGEINT: { kind: 'decimal', precision: 38, scale: 0 },
  UUID: simpleType('VARCHAR'),
};

export function parquetValue(value: string, type: DataType): string {
  const stored = sqlOfType(parquetTypeOf(type));
  return stored === sqlOfType(type) ? value : `CAST(${value} AS ${stored})`;
}

function parquetTypeOf(type: DataType): DataType {
  switch (type.kind) {
    case 'list':
      return { ...type, item: parquetTypeOf(type.item) };
    case 'map':
      return { ...type, key: parquetTypeOf(type.key), value: parquetTypeOf(type.value) };
    case 'struct':
      return { ...type, fields: type.fields.map((field) => ({ ...field, type: parquetTypeOf(field.type) })) };
    default:
      return PARQUET_TYPES[sqlOfType(type)] ?? type;
  }
}

/**
 * Times become ISO text, bytes become Base64, and NaN and the infinities become strings, however deep they lie. `depth`
 * tells nested lambdas apart.
 */
export function jsonValue(value: string, type: DataType, depth = 0): string {
  const item = `item${depth}`;
  if (type.kind === 'list') {
    const spelt = jsonValue(item, type.item, depth + 1);
    return spelt === item ? value : `list_transform(${value}, lambda ${item}: ${spelt})`;
  }
  if (type.kind === 'map') {
    // A key is always text, so a number that is JSON already would be quoted twice.
    const key = isFloatingPoint(type.key)
      ? scalarText(`${item}.key`, type.key)
      : jsonValue(`${item}.key`, type.key, depth + 1);
    const entry = jsonValue(`${item}.value`, type.value, depth + 1);
    return `map_from_entries(list_transform(map_entries(${value}), lambda ${item}: (${key}, ${entry})))`;
  }
  if (type.kind === 'struct') {
    const fields = type.fields.map(({ name, type: fieldType }) => {
      const field = `struct_extract(${value}, ${quoteText(name)})`;
      return `${quoteName(name)} := ${jsonValue(field, fieldType, depth)}`;
    });
    return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${fields.join(', ')}) END`;
  }
  return isFloatingPoint(type) ? jsonNumber(value, type) : (specialText(value, type) ?? value);
}

/** DuckDB would write a bare NaN or Infinity, which is not JSON. Spark quotes them. */
function jsonNumber(value: string, type: DataType): string {
  // A float that is widened as it is would show digits that it never had.
  const double = sqlOfType(type) === 'FLOAT' ? `CAST(CAST(${value} AS VARCHAR) AS DOUBLE)` : value;
  return `CASE WHEN isfinite(${value}) THEN to_json(${double}) ELSE to_json(${scalarText(value, type)}) END`;
}

function isFloatingPoint(type: DataType): boolean {
  return ['DOUBLE', 'FLOAT'].includes(sqlOfType(type));
}

export function csvValue(value: string, type: DataType, escapesFormulas: boolean): string {
  if (type.kind === 'list' || type.kind === 'map' || type.kind === 'struct') {
    return `CAST(to_json(${jsonValue(value, type)}) AS VARCHAR)`;
  }
  const text = scalarText(value, type);
  return escapesFormulas && /^(?:VARCHAR|ENUM|JSON)/.test(sqlOfType(type)) ? escapedFormulaSql(text) : text;
}

/** Gives the text of a value that is not nested, as a CSV cell or a folder's name has it. */
export function scalarText(value: string, type: DataType): string {
  const text = `CAST(${value} AS VARCHAR)`;
  if (!isFloatingPoint(type)) return specialText(value, type) ?? text;
  const infinity = `CASE WHEN ${value} > 0 THEN 'Infinity' ELSE '-Infinity' END`;
  return `CASE WHEN isnan(${value}) THEN 'NaN' WHEN isinf(${value}) THEN ${infinity} ELSE ${text} END`;
}

function specialText(value: string, type: DataType): string | undefined {
  switch (sqlOfType(type)) {
    case 'BLOB':
      return `base64(${value})`;
    case TIMESTAMP: {
      const text = `strftime(make_timestamp(epoch_us(${value})), '%Y-%m-%dT%H:%M:%S.%fZ')`;
      // Whole milliseconds are written as the RDD writers spell them.
      return `CASE WHEN isfinite(${value}) THEN replace(${text}, '000Z', 'Z') ELSE CAST(${value} AS VARCHAR) END`;
    }
    case 'TIMESTAMP':
      return `replace(CAST(${value} AS VARCHAR), ' ', 'T')`;
    default:
      return undefined;
  }
}

/** A spreadsheet runs a cell that begins like a formula, so CSV gets an apostrophe before such text. */
export function escapeFormula(text: string): string {
  return FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
}

function escapedFormulaSql(text: string): string {
  const matches = ({ source }: RegExp) => `regexp_matches(${text}, ${quoteText(source)})`;
  return `CASE WHEN ${matches(FORMULA)} AND NOT ${matches(NEGATIVE_NUMBER)} THEN '''' || ${text} ELSE ${text} END`;
}
