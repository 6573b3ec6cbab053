import type { Field } from '../../../shared/sql/schema/field.js';
import type { ColumnNames } from '../operators/names.js';
import type { Operator, Selection } from '../operators/operator.js';
import type { Table } from '../query/table.js';
import type { QueryNode, TableNode } from './syntax-tree.js';

/** This table function stands for every input in the driver's DuckDB. Its argument is the input's name. */
export const INPUT_FUNCTION = 'brazier_input';

/** A scope maps each name that the syntax tree uses, such as `r0.column3`, to its unique column name. */
export type Scope = ReadonlyMap<string, string>;

/** A source is what a FROM clause gives to the rest of its query. */
export interface Source {
  input: Operator;
  scope: Scope;
}

/** Every step of turning one syntax tree into operators gets this. */
export interface Translation {
  tables: ReadonlyMap<string, { table: Table; fields: Field[] }>;
  userFunctions: ReadonlySet<string>;
  ctes: ReadonlyMap<string, Selection>;
  names: ColumnNames;
  /** Gives the SQL text of a query. */
  print(node: QueryNode): string;
  /** These two let the steps call each other without importing each other. `width` is the number of columns. */
  query(node: QueryNode, width: number, translation: Translation): Selection;
  from(node: TableNode, translation: Translation): Source;
}

/** This is thrown for syntax that has no operator. The nearest query that stands alone then runs in one task. */
export class Unsupported extends Error {}
