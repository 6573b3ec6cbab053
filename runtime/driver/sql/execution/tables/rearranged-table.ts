import type { Stages } from '../../planner/relations/context.js';
import { select, type Relation } from '../../planner/relations/relation.js';
import type { Query } from '../../query/query.js';
import type { TableDescription } from '../../query/table.js';
import { PlannedTable, type TableContext } from './planned-table.js';

export interface Rearrangement {
  label: string;
  query: Query;
  describe(): Promise<TableDescription>;
  /** The keys are SQL over the query's columns. `arrange` gets a column for each. */
  keys: string[];
  arrange(relation: Relation, keys: string[], stages: Stages): Relation | Promise<Relation>;
}

/** This table has the rows of a query in the tasks that the user asked for, which SQL cannot say. */
export class RearrangedTable extends PlannedTable {
  readonly label: string;

  constructor(private readonly rearrangement: Rearrangement) {
    super();
    this.label = rearrangement.label;
    this.derivation = {
      query: async () => rearrangement.query,
      remake: (query) => new RearrangedTable({ ...rearrangement, query }),
    };
  }

  describe(): Promise<TableDescription> {
    return this.rearrangement.describe();
  }

  async plan(places: number[], columns: string[], context: TableContext): Promise<Relation> {
    const { query, keys, arrange } = this.rearrangement;
    const width = (await this.describe()).fields.length;
    const withKeys =
      keys.length === 0 ? query : { ...query, sql: `SELECT *, ${keys.join(', ')} FROM (${query.sql}\n)` };
    const keyColumns = keys.map((_, index) => `key${index}#0`);
    const keyPlaces = keys.map((_, index) => width + index);
    const relation = await context.planQuery(withKeys, [...places, ...keyPlaces], [...columns, ...keyColumns]);
    return select(await arrange(relation, keyColumns, context.stages), columns);
  }
}
