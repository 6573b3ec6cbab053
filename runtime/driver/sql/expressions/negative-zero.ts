// -0.0 equals 0.0, so DuckDB gives either for a group of them. Spark always gives 0.0.
import type { DataType } from '../../../shared/sql/values/data-type.js';
import { Typed } from './expression.js';
import { fieldSql, nullIfAnyNull, structSql } from './snippets.js';
import { isFloating } from './types.js';

function holdsFloats(type: DataType): boolean {
  if (type.kind === 'list') return holdsFloats(type.item);
  return type.kind === 'struct' ? type.fields.some((field) => holdsFloats(field.type)) : isFloating(type);
}

/** Adding zero turns -0.0 into 0.0, and changes no other number. */
export function withoutNegativeZero({ sql, type }: Pick<Typed, 'sql' | 'type'>): string {
  if (!holdsFloats(type)) return sql;
  if (type.kind === 'list') {
    return `list_transform(${sql}, lambda item: ${withoutNegativeZero(new Typed('item', type.item))})`;
  }
  if (type.kind !== 'struct') return `(${sql} + 0)`;
  const fields = type.fields.map((field) => {
    return [field.name, withoutNegativeZero(new Typed(fieldSql(sql, field.name), field.type))] as const;
  });
  return nullIfAnyNull([sql], structSql(fields));
}
