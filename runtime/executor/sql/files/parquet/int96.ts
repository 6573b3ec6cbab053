// An INT96 holds a day, counted from 4713 BC, and a time of day. DuckDB's own sum of the two overflows for a day that is
// out of range, and can then look like an ordinary time. So the two are read apart, and are added here.
import type { StoredColumn } from '../../../../shared/sql/files/plans.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';
import { sqlOfType, type DataType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';

/** This is the end of the last whole year that a timestamp can hold. */
const LAST_DAY = "DATE '294246-12-31'";

/** Gives the SQL of a stored value that was read with `INT96_IN_PARTS`, with a timestamp for each INT96 in it. */
export function withInt96Joined(value: string, { name, type, typeWithInt96Parts }: StoredColumn): string {
  if (typeWithInt96Parts === undefined) return value;
  const problem = `Column ${name} has an INT96 timestamp after the year 294246, which cannot be read. Leave it out.`;
  return joined(value, parseType(typeWithInt96Parts), parseType(type), `error(${quoteText(problem)})`);
}

function joined(value: string, read: DataType, wanted: DataType, failure: string): string {
  const eachItem = (list: string, readItem: DataType, wantedItem: DataType) =>
    `list_transform(${list}, lambda brazier_item: ${joined('brazier_item', readItem, wantedItem, failure)})`;
  const fieldOf = (name: string) => `struct_extract(${value}, ${quoteText(name)})`;

  if (sqlOfType(read) === sqlOfType(wanted)) return value;
  if (read.kind === 'list' && wanted.kind === 'list') return eachItem(value, read.item, wanted.item);
  if (read.kind === 'map' && wanted.kind === 'map') {
    const keys = eachItem(`map_keys(${value})`, read.key, wanted.key);
    return `map(${keys}, ${eachItem(`map_values(${value})`, read.value, wanted.value)})`;
  }
  if (read.kind === 'struct' && wanted.kind === 'struct') {
    const fields = read.fields.map(
      ({ name, type }, index) =>
        `${quoteName(name)} := ${joined(fieldOf(name), type, wanted.fields[index].type, failure)}`,
    );
    return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${fields.join(', ')}) END`;
  }
  const [day, time] = [fieldOf('date'), fieldOf('time')];
  const sum = `make_timestamp(epoch_us(${day}) + epoch_us(${time}))`;
  // Unless the value is also used whole, DuckDB reads the column once for each of its two parts.
  return `CASE WHEN ${value} IS NULL THEN NULL WHEN ${day} > ${LAST_DAY} THEN ${failure} ELSE ${sum} END`;
}
