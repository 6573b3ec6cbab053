import { rename, type Relation } from '../../planner/relations/relation.js';
import { withPositions } from '../../planner/relations/hashing.js';
import type { Query } from '../../query/query.js';
import type { TableDescription } from '../../query/table.js';
import { PlannedTable, type TableContext } from './planned-table.js';

/** This table has the rows of a query, and a last column of numbers that rise in their order. No row moves for it. */
export class NumberedTable extends PlannedTable {
  readonly label = 'positions';

  constructor(
    private readonly query: Query,
    private readonly positionName: string,
    private readonly describeQuery: () => Promise<TableDescription>,
  ) {
    super();
    this.derivation = {
      query: async () => query,
      remake: (other) => new NumberedTable(other, positionName, describeQuery),
    };
  }

  async describe(): Promise<TableDescription> {
    const description = await this.describeQuery();
    return { ...description, fields: [...description.fields, { name: this.positionName, type: 'BIGINT' }] };
  }

  async plan(places: number[], columns: string[], context: TableContext): Promise<Relation> {
    const positionPlace = (await this.describeQuery()).fields.length;
    const queryPlaces = places.filter((place) => place !== positionPlace);
    const nameAt = (place: number) => `field#${place}`;
    const rows = await context.planQuery(this.query, queryPlaces, queryPlaces.map(nameAt));
    const numbered = withPositions(rows, nameAt(positionPlace));
    // Rows that tie may come in another order from a task that runs again.
    return { ...rename(numbered, places.map(nameAt), columns), isRepeatable: false };
  }
}
