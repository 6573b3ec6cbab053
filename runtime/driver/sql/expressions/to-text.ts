// Writes values as text in the way that Spark does, for casts to string and for `show`.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { Typed } from './expression.js';
import { fieldSql, withValues } from './snippets.js';
import { isBinary, isFloating, isSame, isTimestamp, STRING } from './types.js';

/** `nullText` is what a null within a list, a struct or a map is written as. */
export function textSql(value: Typed, nullText = 'null'): string {
  const { type } = value;
  const partText = (part: Typed) => `coalesce(${textSql(part, nullText)}, ${quoteText(nullText)})`;
  const joined = (list: string, itemText: string) => {
    return `array_to_string(list_transform(${list}, lambda item: ${itemText}), ', ')`;
  };
  switch (type.kind) {
    case 'list':
      return `('[' || ${joined(value.sql, partText(new Typed('item', type.item)))} || ']')`;
    case 'map': {
      const key = partText(new Typed(fieldSql('item', 'key'), type.key));
      const entry = `${key} || ' -> ' || ${partText(new Typed(fieldSql('item', 'value'), type.value))}`;
      return `('{' || ${joined(`map_entries(${value})`, entry)} || '}')`;
    }
    case 'struct': {
      const fields = type.fields.map((field) => partText(new Typed(fieldSql('whole', field.name), field.type)));
      const text = `'{' || ${fields.join(" || ', ' || ") || "''"} || '}'`;
      return withValues({ whole: value }, `CASE WHEN whole IS NOT NULL THEN ${text} END`);
    }
    case 'decimal':
      // DuckDB leaves out the zero before the point if the type has no digit there.
      if (type.precision > type.scale) return `CAST(${value} AS VARCHAR)`;
      return String.raw`regexp_replace(CAST(${value} AS VARCHAR), '^(-?)\.', '\10.')`;
    case 'simple':
      return simpleText(value);
  }
}

function simpleText(value: Typed): string {
  if (isSame(value.type, STRING)) return value.sql;
  if (isFloating(value.type)) return floatingText(value);
  if (isBinary(value.type)) return `decode(${value})`;
  if (isTimestamp(value.type)) return `rtrim(rtrim(strftime(${value}, '%Y-%m-%d %H:%M:%S.%f'), '0'), '.')`;
  return `CAST(${value} AS VARCHAR)`;
}

/** Java writes a number below 0.001, or from 10,000,000, as in `1.0E7`. The digits are those that DuckDB prints. */
function floatingText(value: Typed): string {
  const digits = "trim(replace(split_part(printed, 'e', 1), '.', ''), '0')";
  const exponent = `CASE
    WHEN contains(printed, 'e') THEN CAST(split_part(printed, 'e', 2) AS INTEGER)
    WHEN starts_with(printed, '0') THEN length(ltrim(printed, '0.')) - length(printed) + 1
    ELSE strpos(printed, '.') - 2 END`;
  const mantissa = `left(${digits}, 1) || '.' || coalesce(nullif(substr(${digits}, 2), ''), '0')`;
  const scientific = withValues({ printed: 'CAST(abs(number) AS VARCHAR)' }, `${mantissa} || 'E' || ${exponent}`);
  return withValues(
    { number: value },
    `CASE
      WHEN isnan(number) THEN 'NaN'
      WHEN number = 0 OR (abs(number) >= 1e-3 AND abs(number) < 1e7) THEN CAST(number AS VARCHAR)
      ELSE if(number < 0, '-', '') || if(isinf(number), 'Infinity', ${scientific}) END`,
  );
}
