import type { QueryEngine } from '../execution/query-engine.js';
import type { Row } from '../../../shared/sql/schema/field.js';
import type { QueryCall } from '../query/query-call.js';
import type { UserFunction } from '../query/user-function.js';
import type { Input, Source } from './source.js';

/** SQL text reads a DataFrame through a view. */
export type View = () => Promise<{ sql: string; input: Input; call: QueryCall; isOrdered: boolean }>;

/** A catalog holds the views and functions that a session had at one moment. Their names are in lower case. */
export interface Catalog {
  views: ReadonlyMap<string, View>;
  functions: ReadonlyMap<string, UserFunction>;
}

/** This holds what it takes to turn a step of a DataFrame, or SQL text, into a query. */
export interface Context {
  engine: QueryEngine;
  catalog: Catalog;
  /** Runs a query that the step needs, such as the one that finds a pivot's values. */
  collect(source: Source): Promise<Row[]>;
  /** Notes that the step draws numbers from a seed, and gives how many steps before it have done so. */
  startSeededDraws(): number;
}
