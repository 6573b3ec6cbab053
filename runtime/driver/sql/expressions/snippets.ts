// Many functions need these pieces of SQL.
import { quoteName, quoteText } from '../../../shared/sql/schema/quote.js';
import { sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { Typed } from './expression.js';

export type Sql = Typed | string;

/** Gives DuckDB's result the type that Spark's has. */
export function typedAs(sql: Sql, type: DataType): Typed {
  return new Typed(`CAST(${sql} AS ${sqlOfType(type)})`, type);
}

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
