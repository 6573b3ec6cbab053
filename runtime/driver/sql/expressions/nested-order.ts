// In Spark a null within a struct or an array is less than any value, and in DuckDB it is greater.
import type { DataType } from '../../../shared/sql/values/data-type.js';
import { Typed } from './expression.js';
import { fieldSql, nullIfAnyNull, structSql, withValues, type Sql } from './snippets.js';
import { BOOLEAN, listOf } from './types.js';

export function holdsValues(type: DataType): boolean {
  return type.kind === 'struct' || type.kind === 'list';
}

/** Gives a value that DuckDB orders as Spark orders the given one. Each part gets a flag before it, false for a null. */
export function orderKeyOf(value: Typed): Typed {
  const { type } = value;
  if (type.kind === 'list') {
    const item = withFlags([new Typed('item', type.item)]);
    return new Typed(`list_transform(${value}, lambda item: ${item})`, listOf(item.type));
  }
  if (type.kind !== 'struct') return value;
  const fields = withFlags(type.fields.map((field) => new Typed(fieldSql('whole', field.name), field.type)));
  return new Typed(withValues({ whole: value }, nullIfAnyNull(['whole'], fields)), fields.type);
}

function withFlags(parts: Typed[]): Typed {
  const values = parts.flatMap((part) => [new Typed(`(${part} IS NOT NULL)`, BOOLEAN), orderKeyOf(part)]);
  const fields = values.map(({ type }, index) => ({ name: `part${index}`, type }));
  return new Typed(structSql(fields.map(({ name }, index) => [name, values[index]])), { kind: 'struct', fields });
}

/** Gives a struct that sorts by the value's key, and from which `withoutOrderKey` takes the value. A null stays one. */
export function withOrderKey(value: Typed): string {
  const pair = structSql([
    ['key', orderKeyOf(new Typed('given', value.type))],
    ['value', 'given'],
  ]);
  return withValues({ given: value }, nullIfAnyNull(['given'], pair));
}

export function withoutOrderKey(pair: Sql): string {
  return fieldSql(pair, 'value');
}

/** `choose` gives the SQL that picks the least or the greatest of values, which have one type. */
export function pickByOrder(values: Typed[], choose: (operands: Sql[]) => string): string {
  const isNested = values.some(({ type }) => holdsValues(type));
  return isNested ? withoutOrderKey(choose(values.map(withOrderKey))) : choose(values);
}
