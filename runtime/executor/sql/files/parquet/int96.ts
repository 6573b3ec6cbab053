// An INT96 counts days from 4713 BC. DuckDB takes a negative count for a large one, and so gives a time that is about
// 68,000 years off. Spark writes such counts for earlier times, and for those past the year 287,000.
import type { StoredColumn } from '../../../../shared/sql/files/plans.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import type { DataType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';

/** The end leaves room for 9999-12-31 in any time zone, which many tables use for "never". */
const TRUSTED_RANGE = "TIMESTAMP '4714-11-24 (BC)' AND TIMESTAMP '10001-01-01'";

/** Gives the SQL of a stored value. One that DuckDB may have misread is an error. */
export function withCheckedInt96(value: string, { name, type, hasInt96 }: StoredColumn): string {
  if (!hasInt96) return value;
  const problem = `Column ${name} has an INT96 timestamp before 4713 BC or after the year 10000, which cannot be read.`;
  const advice = "Leave the column out, or write it again with Spark's outputTimestampType set to TIMESTAMP_MICROS.";
  const failure = `error(${quoteText(`${problem} ${advice}`)})`;
  return `CASE WHEN ${isOutOfRange(value, parseType(type))} THEN ${failure} ELSE ${value} END`;
}

function isOutOfRange(value: string, type: DataType): string {
  const inSomeItem = (list: string, item: DataType) =>
    `list_contains(list_transform(${list}, lambda item: ${isOutOfRange('item', item)}), true)`;
  switch (type.kind) {
    case 'list':
      return inSomeItem(value, type.item);
    case 'map':
      return `(${inSomeItem(`map_keys(${value})`, type.key)} OR ${inSomeItem(`map_values(${value})`, type.value)})`;
    case 'struct': {
      const fieldOf = (name: string) => `struct_extract(${value}, ${quoteText(name)})`;
      return `(${type.fields.map((field) => isOutOfRange(fieldOf(field.name), field.type)).join(' OR ')})`;
    }
    default:
      return type.kind === 'simple' && type.sql === 'TIMESTAMP' ? `(${value} NOT BETWEEN ${TRUSTED_RANGE})` : 'false';
  }
}
