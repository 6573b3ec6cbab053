// A streaming DataFrame is resolved once, over tables that stand for its sources. Each batch runs that same SQL, with
// its own files under the names of those tables.
import type { InputFile } from '../../../shared/file-systems/partition-folders.js';
import { invalidArgument } from '../../arguments.js';
import type { QueryEngine } from '../execution/query-engine.js';
import type { Query } from '../query/query.js';
import type { Table } from '../query/table.js';
import { refuseStatefulOperators } from './stateful-operators.js';
import { StreamTable } from './stream-table.js';

/** This gives the files that a source has in one batch. */
type FilesOf = (source: StreamTable) => InputFile[];

export class StreamPlan {
  readonly sources: StreamTable[] = [];
  /** This maps each table that is made from a stream's rows to the query that gives it those. */
  private readonly derived = new Map<Table, Query>();
  private readonly visited = new Set<Table>();

  private constructor(private readonly query: Query) {}

  /** It throws if the query reads no stream, or cannot be run batch by batch. */
  static async of(engine: QueryEngine, query: Query): Promise<StreamPlan> {
    const plan = new StreamPlan(query);
    await plan.findStreams(query);
    if (plan.sources.length === 0) {
      const advice = 'After cache, checkpoint or rdd it is no stream: use those within foreachBatch.';
      throw invalidArgument(`writeStream needs a DataFrame that comes from spark.readStream. ${advice}`);
    }
    for (const each of [query, ...plan.derived.values()]) {
      const { input } = await engine.operatorsOf(each);
      refuseStatefulOperators(input, (table) => plan.isStream(table));
    }
    return plan;
  }

  /** Gives an ordinary query, whose rows are those of one batch. */
  queryOfBatch(filesOf: FilesOf): Query {
    const replacements = new Map<Table, Query>(this.sources.map((source) => [source, source.queryOf(filesOf(source))]));
    // A table was found after all those that it is made from.
    for (const [table, input] of this.derived) {
      const remade = table.derivation!.remake(replaceTables(input, replacements));
      replacements.set(table, { sql: `SELECT * FROM ${remade.sql}`, tables: [remade], functions: [] });
    }
    return replaceTables(this.query, replacements);
  }

  private isStream(table: Table): boolean {
    return table instanceof StreamTable || this.derived.has(table);
  }

  private async findStreams({ tables }: Query): Promise<void> {
    for (const table of tables) {
      if (this.visited.has(table)) continue;
      this.visited.add(table);
      if (table instanceof StreamTable) this.sources.push(table);
      const input = await table.derivation?.query();
      if (!input) continue;
      await this.findStreams(input);
      if (input.tables.some((each) => this.isStream(each))) this.derived.set(table, input);
    }
  }
}

function replaceTables({ sql, tables, functions }: Query, replacements: Map<Table, Query>): Query {
  const replaced = [...replacements].filter(([table]) => tables.includes(table));
  const definitions = replaced.map(([table, rows]) => `${table.name} AS NOT MATERIALIZED (${rows.sql})`);
  return {
    sql: `WITH ${definitions.join(', ')} SELECT * FROM (${sql}\n)`,
    tables: tables.flatMap((table) => replacements.get(table)?.tables ?? [table]),
    functions,
  };
}
