import type { PlanNode } from '../../../../shared/plan/node.js';
import type { PostgresSource } from '../../../../shared/sql/postgres/plans.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import type { Recipe } from '../../../engine/recipe.js';
import type { Scan } from '../../operators/operator.js';
import type { Stages } from '../../planner/relations/context.js';
import type { Input, Relation } from '../../planner/relations/relation.js';
import type { Query } from '../../query/query.js';
import { Table } from '../../query/table.js';
import type { RunResources } from './run-resources.js';

/** A table may use these to read fewer rows. The query still applies them. */
export type ScanHints = Pick<Scan, 'filters' | 'limit'>;

/** A table can ask these things of the query that reads it. */
export interface TableContext {
  stages: Stages;
  resources: RunResources;
  /** The last stage becomes an RDD, a cache or a checkpoint, whose tasks run after the resources have been closed. */
  outlivesResources: boolean;
  /** Plans another query within this one. It gives the columns at `places`, under the names `columns`. */
  planQuery(query: Query, places: number[], columns: string[]): Promise<Relation>;
  /** Gives nothing if the query is only being explained, and building the node could run jobs. */
  resolve(recipe: Recipe): Promise<PlanNode | undefined>;
  /** Gives an input whose parts are the numbers of the node's partitions. */
  inputOf(kind: 'rows' | 'pieces', node: PlanNode | undefined, fields: Field[]): Input;
  /** Gives an input whose parts are SELECTs in Postgres's SQL. */
  inputOfPostgres(source: PostgresSource, fields: Field[]): Input;
}

/** This kind of table plans its own tasks, which read no files. */
export abstract class PlannedTable extends Table {
  /** Gives the table's fields at `places`, under the names `columns`. */
  abstract plan(places: number[], columns: string[], context: TableContext, hints: ScanHints): Promise<Relation>;
}
