/** A field is a column of a table or of a query's result. */
export interface Field {
  name: string;
  /** This is the type as DuckDB's SQL spells it, such as `DECIMAL(15,2)`. */
  type: string;
}

/** Users see a row in this form. */
export type Row = Record<string, unknown>;
