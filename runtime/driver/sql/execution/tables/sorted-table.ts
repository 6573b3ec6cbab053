import { inEachTask, rename, type Relation } from '../../planner/relations/relation.js';
import type { Query } from '../../query/query.js';
import type { TableDescription } from '../../query/table.js';
import { PlannedTable, type TableContext } from './planned-table.js';

/** This table has the rows of a query, sorted within each task. */
export class SortedTable extends PlannedTable {
  readonly label = 'sortWithinPartitions';

  constructor(
    private readonly query: Query,
    private readonly orderBy: string,
    readonly describe: () => Promise<TableDescription>,
  ) {
    super();
    this.derivation = { query: async () => query, remake: (other) => new SortedTable(other, orderBy, describe) };
  }

  async plan(places: number[], columns: string[], context: TableContext): Promise<Relation> {
    // The order may name any of the columns.
    const names = (await this.describe()).fields.map(({ name }) => name);
    const sorted = inEachTask(await context.planQuery(this.query, [...names.keys()], names), {
      text: `Sort each task by ${this.orderBy}`,
      columns: names,
      sql: (from) => `SELECT * FROM ${from} ORDER BY ${this.orderBy}`,
    });
    const wanted = places.map((place) => names[place]);
    return { ...rename(sorted, wanted, columns), isSorted: true };
  }
}
