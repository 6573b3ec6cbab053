import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { revive } from '../../../shared/closure/revive.js';
import { BrazierError } from '../../../shared/errors.js';
import type { FragmentFunction } from '../../../shared/sql/fragments/fragment.js';
import type { Field, Row } from '../../../shared/sql/schema/field.js';
import { quoteName } from '../../../shared/sql/schema/quote.js';
import { CUT_DIGITS_WARNING, hasCutDigits } from '../../../shared/sql/values/cut-digits.js';
import { columnsOfRecords, recordsOfColumns } from '../../../shared/sql/values/records.js';
import type { TaskRun } from '../../pipeline/task-run.js';
import { DatabaseClient, type Caller } from './database-client.js';

const CHUNK_ROWS = 2048;
/** Each append is a transaction, so a few chunks go together. */
const CHUNKS_PER_APPEND = 8;
/**
 * DuckDB keeps the footer of each file that it has read, even of an exchange's scratch file, and cannot be told to
 * forget them. So a slot starts a new DuckDB after this many tasks, and a query that runs for weeks does not grow.
 */
const TASKS_PER_DATABASE = 500;

type UsersFunction = (...args: unknown[]) => unknown;

let slotClient: DatabaseClient | undefined;
let tasksOfClient = 0;
let nameCount = 0;
const databases = new WeakMap<TaskRun, TaskDatabase>();

/**
 * This is the DuckDB of a running task. Its methods block the slot, and all that they make is removed when the task
 * ends.
 */
export class TaskDatabase {
  private readonly tables: string[] = [];
  private readonly paths: string[] = [];
  private readonly functions = new Map<string, UsersFunction>();
  private readonly caller: Caller;

  private constructor(
    private readonly client: DatabaseClient,
    private readonly task: TaskRun,
  ) {
    this.caller = {
      throwIfKilled: () => task.io.throwIfKilled(),
      callFunction: (name, rowCount, columns) => {
        this.warnOfCutDigits(columns);
        return applyToRows(this.functions.get(name)!, rowCount, columns);
      },
    };
    task.onEnd(() => this.close());
  }

  static of(task: TaskRun): TaskDatabase {
    if (!databases.has(task)) databases.set(task, new TaskDatabase(clientFor(task), task));
    return databases.get(task)!;
  }

  configure(threads: number, disabledOptimizers: string[]): void {
    this.client.call(this.caller, 'configure', threads, disabledOptimizers);
  }

  useFunction({ name, returnType, f }: FragmentFunction): void {
    this.functions.set(name, revive(f) as UsersFunction);
    this.client.call(this.caller, 'useFunction', name, returnType);
  }

  /** Runs a statement, and gives its rows. It is for small results, such as that of COPY. */
  run(sql: string): Row[] {
    return this.client.call(this.caller, 'run', sql).flatMap(({ columns, names }) => recordsOfColumns(columns, names));
  }

  /** Runs a query, and gives its rows in batches as they are asked for. */
  *stream(sql: string): Generator<Row[]> {
    const name = newName('stream');
    const read = () => this.client.call(this.caller, 'readStream', name);
    this.client.call(this.caller, 'openStream', name, sql);
    for (let batch = read(); batch; batch = read()) {
      this.warnOfCutDigits(batch.columns);
      yield recordsOfColumns(batch.columns, batch.names);
    }
  }

  /** Copies records into a table that can spill to disk, and gives its name as SQL. */
  async createTable(fields: Field[], batches: Iterable<unknown[]> | AsyncIterable<unknown[]>): Promise<string> {
    const table = this.tableName();
    const names = fields.map(({ name }) => name);
    this.run(`CREATE TABLE ${table} (${fields.map(({ name, type }) => `${quoteName(name)} ${type}`).join(', ')})`);
    const chunks: unknown[][][] = [];
    const append = () => this.client.call(this.caller, 'append', table, fields, chunks.splice(0));
    for await (const records of batches) {
      for (let start = 0; start < records.length; start += CHUNK_ROWS) {
        chunks.push(columnsOfRecords(records.slice(start, start + CHUNK_ROWS), names));
        if (chunks.length === CHUNKS_PER_APPEND) append();
      }
    }
    if (chunks.length > 0) append();
    return table;
  }

  /** Gives a new name for a table that is yet to be made. It needs no quotes. */
  tableName(): string {
    this.tables.push(newName('task_table'));
    return this.tables.at(-1)!;
  }

  /** Gives a new path in the scratch folder, for a file or a folder that is yet to be made. */
  scratchPath(): string {
    this.paths.push(join(this.task.slot.scratchFolder, newName('sql')));
    return this.paths.at(-1)!;
  }

  private warnOfCutDigits(columns: unknown[][]): void {
    if (hasCutDigits(columns)) this.task.warn(CUT_DIGITS_WARNING, CUT_DIGITS_WARNING);
  }

  private close(): void {
    this.client.endTask(this.tables);
    for (const path of this.paths) rmSync(path, { recursive: true, force: true });
  }
}

function clientFor(task: TaskRun): DatabaseClient {
  if (!slotClient?.isUsable || tasksOfClient >= TASKS_PER_DATABASE) {
    // A kill can interrupt the start, which has then closed the old database.
    slotClient = undefined;
    slotClient = startDatabase(task);
    tasksOfClient = 0;
  }
  tasksOfClient += 1;
  return slotClient;
}

/** It waits for a first answer, so that the time which the start takes is known. */
function startDatabase(task: TaskRun): DatabaseClient {
  const startedAt = performance.now();
  const client = new DatabaseClient(task.io.call('openDatabase'));
  client.endTask([]);
  task.count('databaseStartTime', performance.now() - startedAt);
  return client;
}

function newName(stem: string): string {
  nameCount += 1;
  return `${stem}_${nameCount}`;
}

function applyToRows(f: UsersFunction, rowCount: number, columns: unknown[][]): unknown[] {
  const results = [];
  for (let row = 0; row < rowCount; row++) {
    const result = f(...columns.map((column) => column[row]));
    if (result instanceof Promise) {
      // Its rejection would otherwise end the slot, and hide this error.
      result.catch(() => {});
      throw new BrazierError('UNEXPECTED_PROMISE', 'A udf gave a promise. Use mapAsync for a function that awaits.');
    }
    results.push(result);
  }
  return results;
}
