import { memoizeSuccess } from '../../../shared/memoize-success.js';
import type { Server } from '../../../shared/sql/postgres/plans.js';
import { structOf } from '../../../shared/sql/values/type-names.js';
import type { QueryEngine } from '../execution/query-engine.js';
import { PlannedTable, type ScanHints, type TableContext } from '../execution/tables/planned-table.js';
import type { Relation } from '../planner/relations/relation.js';
import type { TableDescription } from '../query/table.js';
import { checkPostgresReadOptions, serverOf, type PostgresReadOptions } from './options.js';
import type { Source, SourceRequest } from './read/source.js';

/** This is a table or query of Postgres. It connects, and loads `pg`, when a query first needs it. */
export class PostgresTable extends PlannedTable {
  readonly label: string;
  /** It is private at run time too, so that printing a DataFrame does not show the password. */
  readonly #server: Server;
  private readonly request: SourceRequest;
  /** The cause of a failure may pass, as when the table is yet to be created. */
  private readonly findSource = memoizeSuccess(() => this.askServer());

  constructor(
    private readonly engine: QueryEngine,
    options: PostgresReadOptions,
  ) {
    super();
    checkPostgresReadOptions(options);
    const { table, query, partitionColumn, numPartitions, customSchema } = options;
    const customFields = customSchema === undefined ? [] : structOf(customSchema, 'customSchema').fields;
    this.label = `postgres ${table ?? 'query'}`;
    this.#server = serverOf(options, engine.settings);
    this.request = { table, query, partitionColumn, numPartitions, customFields };
  }

  async describe(): Promise<TableDescription> {
    const { fields, estimatedRows } = await this.findSource();
    return { fields, estimatedRows };
  }

  async plan(places: number[], columns: string[], context: TableContext, hints: ScanHints): Promise<Relation> {
    const { planScan } = await import('./read/plan-scan.js');
    const { engine, label } = this;
    const source = await this.findSource();
    const { filters, limit } = hints;
    return planScan({ engine, server: this.#server, source, label, places, columns, filters, limit }, context);
  }

  private async askServer(): Promise<Source> {
    const { describeSource } = await import('./read/source.js');
    const { Connections } = await import('./server/connections.js');
    const { driver } = this.engine.rddEngine;
    return Connections.of(driver).use(this.#server, driver.stopSignal, (connection) =>
      describeSource(connection, this.request),
    );
  }
}
