import type { Field } from '../../../shared/sql/schema/field.js';
import { idCounter } from './id-counter.js';
import type { QueryCall } from './query-call.js';
import type { Query } from './query.js';

export interface TableDescription {
  /** No two names are the same, whatever their case. */
  fields: Field[];
  /** DuckDB orders joins by this estimate. */
  estimatedRows: number;
}

/** This tells how a table is made from the rows of a query, so that a stream can make it again for each batch. */
export interface Derivation {
  query(): Promise<Query>;
  /** Makes the same kind of table from another query with the same columns. */
  remake(query: Query): Table;
}

const newTableId = idCounter();

/** A table is an input of queries. The driver knows its columns and its size, and only tasks read its rows. */
export abstract class Table {
  /** The engine defines this name around each query that lists the table. */
  readonly name = `brazier_table_${newTableId()}`;

  /** `explain()` shows the table by this label, such as `parquet s3://shop/orders`. */
  abstract readonly label: string;

  /** This is the user's call that made the table, once that is resolved. */
  madeBy?: QueryCall;

  /** A table has this if it only changes or moves the rows of a query, and keeps none. */
  derivation?: Derivation;

  /** Gives the SQL by which a query names the table after FROM. */
  get sql(): string {
    return this.name;
  }

  /** It is called for every query, so the table keeps what is costly to find. */
  abstract describe(): Promise<TableDescription>;
}
