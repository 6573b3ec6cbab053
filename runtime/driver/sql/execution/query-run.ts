import { plural } from '../../../shared/format.js';
import { nodeOf, type NodeSpec } from '../../../shared/plan/node-spec.js';
import type { PlanNode, ShuffleDependency } from '../../../shared/plan/node.js';
import type { MapStatus } from '../../../shared/plan/stage.js';
import { formatBytes } from '../../../shared/settings/units.js';
import type { FileSource } from '../../../shared/sql/files/plans.js';
import {
  BUCKET_COLUMN,
  tableHeaderOf,
  type FragmentOperation,
  type FragmentOutput,
} from '../../../shared/sql/fragments/fragment.js';
import type { PostgresSource } from '../../../shared/sql/postgres/plans.js';
import { emptySelect } from '../../../shared/sql/schema/empty-select.js';
import type { Field, Row } from '../../../shared/sql/schema/field.js';
import type { Call, Engine } from '../../engine/engine.js';
import type { ListingTree } from '../../engine/listing-tree.js';
import type { Recipe } from '../../engine/recipe.js';
import { concatenate } from '../../jobs/concatenate.js';
import type { JobScope } from '../../jobs/job-scopes.js';
import type { Scan, Selection } from '../operators/operator.js';
import { pruneColumns } from '../operators/prune-columns.js';
import { planQuery } from '../planner/planner.js';
import type { Bucketing, Exchange, Stages } from '../planner/relations/context.js';
import {
  inEachTask,
  readInput,
  rename,
  sum,
  type Input,
  type Relation,
  type Task,
} from '../planner/relations/relation.js';
import { FileTable, type FileScan } from '../query/file-table.js';
import type { Query } from '../query/query.js';
import type { UserFunction } from '../query/user-function.js';
import type { DriverDatabase } from './database/driver-database.js';
import { operatorsOf } from './database/operators-of.js';
import { storedRowsOf, type StoredRows } from './database/stored-form.js';
import { decodedSizes } from './exchange-sizes.js';
import { fragmentOf, type Origin } from './fragments.js';
import { planSettingsOf } from './plan-settings.js';
import type { QueryReport } from './reports/query-report.js';
import type { PlannedTable, TableContext } from './tables/planned-table.js';
import { RunResources } from './tables/run-resources.js';

interface RunOptions {
  engine: Engine;
  database: DriverDatabase;
  describe(query: Query): Promise<Field[]>;
  call: Call;
  /** Without a scope, the query is only explained: no stage runs, and sizes are estimates. */
  scope?: JobScope;
  /** There is no report unless the Web UI or an event log would show it. */
  report?: QueryReport;
}

/** A run is one execution of a query. It does all the I/O that the planner asks for. */
export class QueryRun implements TableContext {
  readonly stages: Stages;
  readonly resources: RunResources;
  outlivesResources = false;
  /** The query's rows come from these listings of files. */
  readonly listings: (ListingTree | undefined)[] = [];
  private readonly origins = new Map<Input, Origin>();
  private readonly functions = new Set<UserFunction>();
  private readonly wholeScans = new WeakMap<Relation, Task>();
  private readonly fileScans = new WeakMap<Scan, FileScan<unknown>>();
  private readonly disabledOptimizers = new Set<string>();
  private readonly shuffleIds: number[] = [];
  private inputCount = 0;

  constructor(private readonly options: RunOptions) {
    this.resources = new RunResources(options.scope?.signal ?? options.engine.driver.stopSignal);
    this.stages = {
      settings: planSettingsOf(options.engine),
      scan: (scan) => this.scan(scan),
      wholeScanOf: (relation) => this.wholeScans.get(relation),
      rowGroupsOf: (scan, column) => this.fileScans.get(scan)?.rowGroupsOf?.(scan.fieldNames.get(column)!),
      fieldsOf: (relation) => this.fieldsOf(relation),
      store: (relation, bucketing, text) => this.store(relation, bucketing, text),
      collect: (relation) => this.collect(relation, 1, 'Collect, to plan the next stage'),
    };
  }

  async operatorsOf(query: Query): Promise<Selection> {
    for (const each of query.functions) this.functions.add(each);
    const operators = await operatorsOf(query, await this.options.describe(query), this.options.database);
    for (const name of operators.disabledOptimizers) this.disabledOptimizers.add(name);
    return operators;
  }

  async planQuery(query: Query, places: number[], columns: string[]): Promise<Relation> {
    const { input, columns: all } = await this.operatorsOf(query);
    return this.planOperators({ input, columns: places.map((place) => all[place]) }, columns);
  }

  /** Runs all stages but the last, and gives that one with its columns named `columns`. */
  async planOperators(selection: Selection, columns: string[], stages = this.stages): Promise<Relation> {
    return rename(await planQuery(pruneColumns(selection).input, stages), selection.columns, columns);
  }

  async resolve(recipe: Recipe): Promise<PlanNode | undefined> {
    const node = this.options.scope ? await recipe.resolve(this.options.scope) : recipe.node;
    this.listings.push(recipe.listings);
    return node;
  }

  inputOf(kind: 'rows' | 'pieces', node: PlanNode | undefined, fields: Field[]): Input {
    if (kind === 'rows') return this.newInput(fields, node && { kind, node, fields });
    const stored = storedRowsOf(fields);
    const origin = node && { kind, node, fields: stored.fields, header: tableHeaderOf(fields) };
    return this.newInput(stored.fields, origin, stored.decode);
  }

  inputOfPostgres(source: PostgresSource, fields: Field[]): Input {
    return this.newInput(fields, { kind: 'postgres', source });
  }

  fragmentOf(relation: Relation, output: FragmentOutput, threads = 1): NodeSpec {
    const { origins, functions } = this;
    const disabledOptimizers = [...this.disabledOptimizers];
    return fragmentOf(relation, { output, threads, disabledOptimizers, origins, functions });
  }

  async collect(relation: Relation, threads = 1, text = 'Result'): Promise<Row[]> {
    const { engine, call, scope } = this.options;
    if (!scope) return [];
    const node = this.nodeOf(this.fragmentOf(relation, { kind: 'rows' }, threads));
    this.options.report?.planned(node.id, 'rows', { text, inputs: [relation.step] }, threads);
    return concatenate(await engine.runJob<Row>(node, call, scope));
  }

  /** Reports the last fragment of a query that gives an RDD. The jobs of that RDD run it. */
  reportLast(rddId: number, { operation }: NodeSpec, { step }: Relation): void {
    const { call, report } = this.options;
    const { kind } = (operation as FragmentOperation).output;
    const output = kind === 'rows' || kind === 'pieces' ? 'rdd' : 'sink';
    report?.planned(rddId, output, { text: `Rows for ${call.operator}`, inputs: [step] });
  }

  /** Frees the exchanges now. Otherwise they last until the garbage collector finds their nodes. */
  freeExchanges(): void {
    for (const shuffleId of this.shuffleIds.splice(0)) this.options.engine.driver.freeShuffle(shuffleId);
  }

  /** Makes the tasks of a file scan, one for each of `splits`. */
  async readFiles(scan: Scan, files: FileScan<unknown>, splits: unknown[]): Promise<Relation> {
    this.listings.push(files.listing);
    const all = (await scan.table.describe()).fields;
    const fields = scan.columns.map((column) => all.find(({ name }) => name === scan.fieldNames.get(column))!);
    const names = fields.map(({ name }) => name).join(', ');
    const counts = files.files ? `, ${files.files.matching} of ${plural(files.files.total, 'file')}` : '';
    const step = { text: `Scan ${scan.table.label} [${names}]${counts}`, inputs: [] };
    this.options.report?.scanned(step, scan.table, files.files);
    const input = this.newInput(fields, { kind: 'files', source: files.source as FileSource });
    input.parquet = files.parquet;
    const relation = readInput(input, splits, scan.columns, files.bytes, step);
    if (splits.length > 0) return relation;
    const noRows = emptySelect(fields.map(({ type }, index) => ({ name: scan.columns[index], type })));
    return { ...relation, tasks: [{ sql: noRows, reads: [] }] };
  }

  private async scan(scan: Scan): Promise<Relation> {
    const { table, filters } = scan;
    const columns = scan.columns.map((column) => scan.fieldNames.get(column)!);
    if (table instanceof FileTable) {
      const files = await table.scan({ columns, filters, cores: this.stages.settings.cores });
      const relation = await this.readFiles(scan, files, files.splits);
      const [{ sql, reads }] = relation.tasks;
      if (reads.length > 0) this.fileScans.set(scan, files);
      if (files.wholeSplit !== undefined && files.parquet && reads.length > 0) {
        this.wholeScans.set(relation, { sql, reads: [{ input: reads[0].input, part: files.wholeSplit }] });
      }
      return relation;
    }
    const allNames = [...scan.fieldNames.values()];
    const places = columns.map((name) => allNames.indexOf(name));
    const relation = await (table as PlannedTable).plan(places, scan.columns, this, scan);
    this.options.report?.scanned(relation.step, table);
    return relation;
  }

  private fieldsOf({ tasks: [task] }: Relation): Promise<Field[]> {
    const inputs = task.reads.map(({ input }) => `${input.name} AS (${emptySelect(input.fields)})`);
    const sql = inputs.length === 0 ? task.sql : `WITH ${inputs.join(', ')} SELECT * FROM (${task.sql})`;
    return this.options.database.describe({ sql, tables: [], functions: [...this.functions] });
  }

  private async store(relation: Relation, bucketing: Bucketing, text: string): Promise<Exchange> {
    const { count } = bucketing;
    const stored = storedRowsOf(await this.fieldsOf(relation));
    const { columns, tasks } = relation;
    if (!this.options.scope) {
      const sizes = tasks.map(() => new Array<number>(count).fill(relation.bytes / tasks.length / count));
      const step = {
        text: `${text} (${tasks.length} tasks, at most about ${formatBytes(relation.bytes)})`,
        inputs: [relation.step],
      };
      return {
        columns,
        sizes,
        rows: Infinity,
        step,
        newInput: () => this.newInput(stored.fields, undefined, stored.decode),
      };
    }
    const shuffle = this.shuffleOf(relation, stored, bucketing);
    const step = { text, inputs: [relation.step] };
    this.options.report?.planned(shuffle.parent.id, 'exchange', step);
    const statuses = await this.runMapStage(shuffle, this.options.scope);
    return {
      columns,
      sizes: statuses.map((status) => decodedSizes(status, stored.fields.length)),
      rows: sum(statuses.map(({ exchange }) => exchange!.rows)),
      step,
      newInput: () => this.newInput(stored.fields, { kind: 'exchange', shuffle, fields: stored.fields }, stored.decode),
    };
  }

  private shuffleOf(relation: Relation, { encoded }: StoredRows, { count, sql }: Bucketing): ShuffleDependency {
    const bucketOf = (taskIndex: number) =>
      count > 1 ? `, CAST(${sql(taskIndex)} AS INTEGER) AS ${BUCKET_COLUMN}` : '';
    const encoding = inEachTask(relation, {
      columns: relation.columns,
      sql: (from, taskIndex) => `SELECT ${encoded}${bucketOf(taskIndex)} FROM ${from}`,
    });
    const parent = this.nodeOf(this.fragmentOf(encoding, { kind: 'exchange' }));
    const shuffleId = this.options.engine.newShuffleId();
    this.shuffleIds.push(shuffleId);
    return { kind: 'shuffle', shuffleId, parent, partitioner: { kind: 'hash', numPartitions: count } };
  }

  /** The scheduler runs a map stage only for a job that reads it, so this job has one task, which reads nothing. */
  private async runMapStage(shuffle: ShuffleDependency, scope: JobScope): Promise<MapStatus[]> {
    const { engine, call } = this.options;
    const reader = this.nodeOf({ operation: { kind: 'slice' }, dependencies: [shuffle], splits: [new Uint8Array()] });
    for (;;) {
      await engine.runJob(reader, call, scope);
      const { statuses } = engine.driver.backend.outputOf(shuffle);
      // An executor may have been lost since, with blocks that it held.
      if (statuses.every((status) => status !== undefined)) return statuses;
    }
  }

  private newInput(fields: Field[], origin: Origin | undefined, decode?: StoredRows['decode']): Input {
    this.inputCount += 1;
    const name = `brazier_part_${this.inputCount}`;
    const input = { name, fields, from: decode?.(name) ?? name };
    if (origin) this.origins.set(input, origin);
    return input;
  }

  private nodeOf(spec: NodeSpec): PlanNode {
    const { engine, call } = this.options;
    return nodeOf({ id: engine.newNodeId(), ...call }, [], spec);
  }
}
