// These functions write values as text in a given format.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { MAX_PRECISION, sqlOfType } from '../../../shared/sql/values/data-type.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import { checkInteger } from '../../arguments.js';
import type { ColumnOrName } from '../columns/column-types.js';
import type { Computed } from '../columns/column.js';
import { asDouble, asNumber, cast } from '../expressions/cast.js';
import { Typed } from '../expressions/expression.js';
import { roundSql } from '../expressions/rounding.js';
import { withValues, type Sql } from '../expressions/snippets.js';
import { textSql } from '../expressions/to-text.js';
import { DOUBLE, isFloating, isInteger, typeMismatch } from '../expressions/types.js';
import { constant, scalar } from './define.js';

/**
 * Writes a number with commas between thousands, and a fixed number of digits after the point.
 * @example
 * await spark.range(1).select({ x: formatNumber(lit(1234.5), 2) }).first(); // => { x: '1,234.50' }
 */
export function formatNumber<A extends ColumnOrName>(column: A, digits: number): Computed<string | null, A> {
  checkInteger('The number of digits', digits, 0);
  return scalar('format_number', [column, constant(digits)], (given) => {
    const value = asNumber(given);
    if (isFloating(value.type)) {
      const special = `CASE WHEN isnan(${value}) THEN 'NaN' WHEN ${value} > 0 THEN '∞' WHEN ${value} < 0 THEN '-∞' END`;
      return `if(isfinite(${value}), ${groupedSql(`format('{:.${digits}f}', ${value})`)}, ${special})`;
    }
    const magnitude = cast(roundSql(value, digits, 'toEven'), {
      kind: 'decimal',
      precision: MAX_PRECISION,
      scale: digits,
    });
    return `(if(${value} < 0, '-', '') || ${groupedSql(`ltrim(CAST(${magnitude} AS VARCHAR), '-')`)})`;
  });
}

/** Puts commas between the thousands of a number that is written out. */
function groupedSql(text: string): string {
  const whole = String.raw`reverse(regexp_replace(reverse(split_part(written, '.', 1)), '(\d{3})\B', '\1,', 'g'))`;
  return withValues({ written: text }, String.raw`${whole} || regexp_extract(written, '\.\d*')`);
}

const BITS_IN: Record<string, number | undefined> = { TINYINT: 8, SMALLINT: 16, INTEGER: 32 };

/** Java writes a negative number in as many bits as its type has, and DuckDB in 64. */
function ownBitsSql(value: Typed): Sql {
  const bits = BITS_IN[sqlOfType(value.type)];
  return bits === undefined ? value : `(CAST(${value} AS BIGINT) & ${2 ** bits - 1})`;
}

const FORMAT_SPECIFIER = /(%(?:\d+\$)?[-+ 0,#]*\d*(?:\.\d+)?[a-zA-Z%])/;

/** Java rounds a half up where C rounds to even, and writes null for a null. */
function specifierSql(specifier: string, value: Typed): string {
  const [, flags, width, precision, letter] = /^%(?:\d+\$)?([-+ 0,#]*)(\d*)(?:\.(\d+))?(.)$/.exec(specifier)!;
  const asString = (text: Sql) => `printf('%${flags.includes('-') ? '-' : ''}${width}s', ${text})`;
  if (letter === 's') return asString(`left(coalesce(${textSql(value)}, 'null'), ${precision ?? 2 ** 31 - 1})`);
  const isSupported = letter === 'f' ? !isInteger(value.type) : 'dxXo'.includes(letter) && isInteger(value.type);
  if (!isSupported) {
    throw typeMismatch(
      `${specifier} cannot format the type ${nameOfType(value.type)}. There are %s, %d, %x, %o and %f.`,
    );
  }
  const pattern = quoteText(specifier.replace(/\d+\$/, ''));
  const ofNull = asString(quoteText('null'.slice(0, Number(precision ?? 4))));
  if (letter === 'd') return `coalesce(printf(${pattern}, ${value}), ${ofNull})`;
  if (letter !== 'f') return `coalesce(printf(${pattern}, ${ownBitsSql(value)}), ${ofNull})`;
  const number = asDouble(value);
  const magnitude = roundSql(new Typed(`abs(${number})`, DOUBLE), Number(precision ?? 6), 'awayFromZero');
  const rounded = `${magnitude} * if(${number} < 0, -1, 1)`;
  return `coalesce(if(isfinite(${number}), printf(${pattern}, ${rounded}), ${asString(textSql(number))}), ${ofNull})`;
}

/**
 * Writes values into a pattern, as `printf` does. It takes `%s`, `%d`, `%x`, `%o` and `%f`, with flags and widths.
 * @example
 * await spark.range(1).select({ x: formatString('%s-%03d', lit('a'), lit(7)) }).first(); // => { x: 'a-007' }
 */
export function formatString<A extends ColumnOrName[]>(pattern: string, ...columns: A): Computed<string, A[number]> {
  return scalar('format_string', [constant(pattern), ...columns], (_, ...values) => {
    const unused = [...values];
    const pieces = pattern.split(FORMAT_SPECIFIER).map((piece, index) => {
      if (index % 2 === 0 && piece.includes('%')) {
        throw typeMismatch(`${piece.slice(piece.indexOf('%'))} is no format. There are %s, %d, %x, %o, %f and %%.`);
      }
      if (index % 2 === 0) return quoteText(piece);
      if (piece === '%%' || piece === '%n') return quoteText(piece === '%%' ? '%' : '\n');
      const place = /^%(\d+)\$/.exec(piece)?.[1];
      const value = place ? values[Number(place) - 1] : unused.shift();
      if (!value) throw typeMismatch(`There is no argument for ${piece}.`);
      return specifierSql(piece, value);
    });
    return `(${pieces.join(' || ')})`;
  });
}
