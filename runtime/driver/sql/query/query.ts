import type { Table } from './table.js';
import type { UserFunction } from './user-function.js';

/**
 * A query is one SELECT statement, with the tables and functions that it names. Values are in its text, as typed
 * literals.
 */
export interface Query {
  sql: string;
  tables: readonly Table[];
  functions: readonly UserFunction[];
}
