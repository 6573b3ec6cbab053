// Pieces of SQL that many functions need.
import { quoteName, quoteText } from '../../../shared/sql/schema/quote.js';
import type { Typed } from './expression.js';

export type Sql = Typed | string;

/** Computes each value once, and gives it to `body` under its name. */
export function withValues(values: Record<string, Sql>, body: Sql): string {
  return `invoke(lambda ${Object.keys(values).join(', ')}: ${body}, ${Object.values(values).join(', ')})`;
}

/** Fails the query where the condition holds. */
export function failIf(condition: string, message: string, otherwise: Sql): string {
  return `CASE WHEN ${condition} THEN error(${quoteText(message)}) ELSE ${otherwise} END`;
}

/** Most of Spark's functions give null for a null argument, where DuckDB's skip it. */
export function nullIfAnyNull(operands: readonly Sql[], result: Sql): string {
  return `CASE WHEN ${operands.map((operand) => `${operand} IS NOT NULL`).join(' AND ')} THEN ${result} END`;
}

export function fieldSql(struct: Sql, name: string): string {
  return `struct_extract(${struct}, ${quoteText(name)})`;
}

export function structSql(fields: readonly (readonly [name: string, value: Sql])[]): string {
  return `struct_pack(${fields.map(([name, value]) => `${quoteName(name)} := ${value}`).join(', ')})`;
}

/** Joins a list's texts, and leaves out its nulls. DuckDB gives null for a list of only nulls. */
export function joinSql(list: Sql, separator: Sql): string {
  return `array_to_string(list_filter(${list}, lambda piece: piece IS NOT NULL), ${separator})`;
}
