import { setMaxListeners } from 'node:events';
import type { DuckDBConnection } from '@duckdb/node-api';
import { callSite } from '../../../shared/closure/call-site.js';
import { memoizeSuccess } from '../../../shared/memoize-success.js';
import type { NodeSpec } from '../../../shared/plan/node-spec.js';
import type { StorageLevel } from '../../../shared/plan/storage-level.js';
import type { Settings } from '../../../shared/settings/settings.js';
import { tableHeaderOf, type FragmentOutput } from '../../../shared/sql/fragments/fragment.js';
import type { Field, Row } from '../../../shared/sql/schema/field.js';
import type { Call, Engine } from '../../engine/engine.js';
import { joinListings } from '../../engine/listing-tree.js';
import { Recipe } from '../../engine/recipe.js';
import type { JobScope } from '../../jobs/job-scopes.js';
import { persist } from '../../operators/persistence.js';
import type { Selection } from '../operators/operator.js';
import { planText } from '../planner/plan-text.js';
import { inEachTask, type Relation } from '../planner/relations/relation.js';
import { coalesce, repartition } from '../planner/rules/repartition.js';
import type { Query } from '../query/query.js';
import type { Table, TableDescription } from '../query/table.js';
import { DriverDatabase } from './database/driver-database.js';
import { operatorsOf } from './database/operators-of.js';
import { storedRowsOf } from './database/stored-form.js';
import { QueryRun } from './query-run.js';
import type { QueryReport } from './reports/query-report.js';
import { QueryReports } from './reports/query-reports.js';
import { mayRunAsOneTask, planAsOneTask } from './single-task.js';
import { NumberedTable } from './tables/numbered-table.js';
import { RangeTable } from './tables/range-table.js';
import { RearrangedTable, type Rearrangement } from './tables/rearranged-table.js';
import { RecipeTable } from './tables/recipe-table.js';
import { SortedTable } from './tables/sorted-table.js';

/** Nothing tells how many records an RDD has before it runs. */
const ROWS_OF_AN_RDD = 1_000_000;

/** Runs queries on a SparkContext's scheduler, and makes the tables that do not come from files. */
export class QueryEngine {
  readonly reports: QueryReports;
  private readonly database: DriverDatabase;
  /** A query that runs as one task takes all the cores and their memory, so there is only one at a time. */
  private isRunningOneTask = false;

  constructor(readonly rddEngine: Engine) {
    this.database = new DriverDatabase(rddEngine.settings['spark.sql.session.timeZone']);
    this.reports = new QueryReports(rddEngine);
    rddEngine.driver.stopSignal.addEventListener('abort', () => void this.close());
  }

  get settings(): Settings {
    return this.rddEngine.settings;
  }

  /** Lends a connection to the driver's own DuckDB. */
  withConnection<T>(use: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    return this.database.withConnection(use);
  }

  /** Gives the query's columns, or its error. A name that repeats gets a suffix. */
  describe(query: Query): Promise<Field[]> {
    return this.database.describe(query);
  }

  /** Gives the query's optimized operators, and runs nothing. */
  async operatorsOf(query: Query): Promise<Selection> {
    return operatorsOf(query, await this.describe(query), this.database);
  }

  collect(query: Query, call: Call): Promise<Row[]> {
    return this.rddEngine.scopes.perform((scope) =>
      this.withRun(call, scope, async (run) => {
        const isOneTask = !this.isRunningOneTask && mayRunAsOneTask(this.rddEngine, query);
        if (isOneTask) this.isRunningOneTask = true;
        try {
          const { relation, threads } = await this.plan(query, run, isOneTask);
          return await run.collect(relation, threads);
        } finally {
          if (isOneTask) this.isRunningOneTask = false;
          run.freeExchanges();
          await run.resources.close();
        }
      }),
    );
  }

  /** Gives the plan as text, from estimated sizes. It runs no task. */
  async explain(query: Query): Promise<string> {
    const run = this.newRun({ operator: 'explain', site: callSite() }, undefined);
    const planning = this.plan(query, run, mayRunAsOneTask(this.rddEngine, query));
    const { relation } = await planning.finally(() => run.resources.close());
    const { length } = relation.tasks;
    return planText({ text: `Result (${length} ${length === 1 ? 'task' : 'tasks'})`, inputs: [relation.step] });
  }

  /** The recipe's records are the query's rows. */
  toRecipe(query: () => Promise<Query>, call: Call): Recipe {
    return this.recipeOf(query, call, async (relation, _fields, run) => run.fragmentOf(relation, { kind: 'rows' }));
  }

  /** Lends a recipe whose tasks write the query's rows, and whose records are what they need committed. */
  async withSink<T>(query: Query, call: Call, output: FragmentOutput, use: (recipe: Recipe) => Promise<T>): Promise<T> {
    const runs: QueryRun[] = [];
    const build = (recipe: Recipe, scope: JobScope) =>
      this.withRun(call, scope, async (run) => {
        runs.push(run);
        const { relation } = await this.plan(query, run, false);
        recipe.listings = joinListings(run.listings);
        const spec = run.fragmentOf(relation, output);
        run.reportLast(recipe.id, spec, relation);
        return spec;
      });
    try {
      return await use(this.newRecipe(call, build));
    } finally {
      for (const run of runs) {
        run.freeExchanges();
        await run.resources.close();
      }
    }
  }

  tableOfRecords(recipe: Recipe, fields: Field[], estimatedRows = ROWS_OF_AN_RDD): Table {
    const describe = async () => ({ fields, estimatedRows });
    return new RecipeTable({ label: recipe.operator, kind: 'rows', recipe, describe, isSorted: () => false });
  }

  range(start: bigint, end: bigint, step: bigint, partitions = this.rddEngine.defaultParallelism): Table {
    return new RangeTable(start, end, step, partitions);
  }

  /** `keys` are SQL over the query's columns. */
  repartition(query: Query, { count, keys = [] }: { count?: number; keys?: string[] }): Table {
    return this.rearrange('repartition', query, keys, (rows, columns, stages) =>
      repartition(rows, columns, count, stages),
    );
  }

  coalesce(query: Query, count: number): Table {
    return this.rearrange('coalesce', query, [], (rows, _, stages) => coalesce(rows, count, stages));
  }

  /** `orderBy` is what follows ORDER BY, over the query's columns. */
  sortWithinPartitions(query: Query, orderBy: string): Table {
    return new SortedTable(query, orderBy, this.describerOf(query));
  }

  /** Adds a column of this name, whose numbers rise in the order of the query's rows. */
  withPositions(query: Query, name: string): Table {
    return new NumberedTable(query, name, this.describerOf(query));
  }

  broadcastHint(query: Query): Table {
    return this.rearrange('broadcast', query, [], (rows) => ({ ...rows, isBroadcastHinted: true }));
  }

  cache(query: Query, level: StorageLevel): RecipeTable {
    return this.materialize('cache', query, (recipe) => {
      persist(recipe, level);
      return recipe;
    });
  }

  /** `wrap` gets the recipe of the table's stored form, and gives it back with a checkpoint. */
  checkpoint(query: Query, wrap: (recipe: Recipe) => Recipe): Table {
    return this.materialize('checkpoint', query, wrap);
  }

  close(): Promise<void> {
    return this.database.close();
  }

  private async plan(query: Query, run: QueryRun, prefersOneTask: boolean) {
    const fields = await this.describe(query);
    const operators = await run.operatorsOf(query);
    const whole = prefersOneTask ? await planAsOneTask(query, fields, operators, run) : undefined;
    if (whole) return { relation: whole, threads: this.rddEngine.driver.master.cores };
    const names = fields.map(({ name }) => name);
    return { relation: await run.planOperators(operators, names), threads: 1 };
  }

  private recipeOf(source: () => Promise<Query>, call: Call, finish: Finish): Recipe {
    const build = (recipe: Recipe, scope: JobScope) =>
      this.withRun(call, scope, async (run) => {
        run.outlivesResources = true;
        const query = await source();
        const { relation } = await this.plan(query, run, false).finally(() => run.resources.close());
        recipe.listings = joinListings(run.listings);
        recipe.tableFields = await this.describe(query);
        const spec = await finish(relation, recipe.tableFields, run);
        run.reportLast(recipe.id, spec, relation);
        return spec;
      });
    return this.newRecipe(call, build);
  }

  private newRecipe(call: Call, build: (recipe: Recipe, scope: JobScope) => Promise<NodeSpec>): Recipe {
    return new Recipe(this.rddEngine, call.operator, [], (_parents, recipe, scope) => build(recipe, scope), call.site);
  }

  private materialize(label: string, query: Query, wrap: (recipe: Recipe) => Recipe): RecipeTable {
    // A checkpoint of an earlier run is read without any planning, and its rows may be sorted.
    let isSorted = true;
    const call = { operator: label, site: callSite() };
    const stored = this.recipeOf(
      async () => query,
      call,
      async (relation, fields, run) => {
        isSorted = relation.isSorted;
        const sql = (from: string) => `SELECT ${storedRowsOf(fields).encoded} FROM ${from}`;
        return run.fragmentOf(inEachTask(relation, { columns: relation.columns, sql }), {
          kind: 'pieces',
          header: tableHeaderOf(fields),
        });
      },
    );
    const describe = this.describerOf(query);
    return new RecipeTable({ label, kind: 'pieces', recipe: wrap(stored), describe, isSorted: () => isSorted });
  }

  private rearrange(label: string, query: Query, keys: string[], arrange: Rearrangement['arrange']): Table {
    return new RearrangedTable({ label, query, keys, arrange, describe: this.describerOf(query) });
  }

  /** A table keeps its description. Otherwise each table of a chain would ask those before it several times over. */
  private describerOf(query: Query): () => Promise<TableDescription> {
    return memoizeSuccess(async () => {
      const inputs = await Promise.all(query.tables.map((table) => table.describe()));
      return {
        fields: await this.describe(query),
        estimatedRows: Math.max(1, ...inputs.map((each) => each.estimatedRows)),
      };
    });
  }

  /** The branches of a query run at once, so when one fails the others are cancelled. */
  private withRun<T>(call: Call, outer: JobScope, work: (run: QueryRun) => Promise<T>): Promise<T> {
    return this.reports.ofRun(call, outer, async (scope, report) => {
      const failure = new AbortController();
      const signal = AbortSignal.any([scope.signal, failure.signal]);
      setMaxListeners(0, signal);
      try {
        return await work(this.newRun(call, { ...scope, signal }, report));
      } catch (error) {
        failure.abort(error);
        throw error;
      }
    });
  }

  private newRun(call: Call, scope: JobScope | undefined, report?: QueryReport): QueryRun {
    const { rddEngine: engine, database } = this;
    return new QueryRun({ engine, database, describe: (query) => this.describe(query), call, scope, report });
  }
}

/** Makes the last node of a query from its last stage. */
type Finish = (relation: Relation, fields: Field[], run: QueryRun) => Promise<NodeSpec>;
