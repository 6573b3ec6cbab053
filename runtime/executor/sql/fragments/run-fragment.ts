import type { MapStatus, StageDependency, StageNode } from '../../../shared/plan/stage.js';
import type {
  ExchangePart,
  FragmentInput,
  FragmentOperation,
  FragmentSplit,
} from '../../../shared/sql/fragments/fragment.js';
import { emptySelect } from '../../../shared/sql/schema/empty-select.js';
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { recordsOf } from '../../../shared/values/column.js';
import type { Flow } from '../../pipeline/flow.js';
import type { TaskRun } from '../../pipeline/task-run.js';
import { TaskDatabase } from '../database/task-database.js';
import { openFiles } from '../files/open.js';
import { writeFiles } from '../files/write.js';
import { readExchange, writeExchange } from './exchange.js';
import { FileAssembler } from './pieces.js';
import { readStoredTable, storedTable } from './stored-table.js';
import { writeParquet } from './write-parquet.js';

/** This is one task's share of a fragment. */
export interface FragmentTask {
  run: TaskRun;
  operation: FragmentOperation;
  dependencies: StageNode['dependencies'];
  split: FragmentSplit;
  /** Computes the partition that the task reads through a narrow dependency. */
  openParent(dependency: StageDependency): Promise<Flow>;
}

/** Gives the fragment's records: rows, pieces of files, or what a save needs for its commit. */
export async function runFragment(task: FragmentTask): Promise<Flow> {
  const { run, operation } = task;
  const db = TaskDatabase.of(run);
  const sql = await prepare(task, db);
  switch (operation.output.kind) {
    case 'rows':
      return run.flow(db.stream(sql));
    case 'pieces':
      return run.flow(storedTable(operation.output.header, writeParquet(sql, 1, db).buckets[0]));
    case 'files':
      return run.flow([await writeFiles(operation.output.sink, sql, db, run)]);
    case 'postgres': {
      const { stageRows } = await import('../postgres/stage.js');
      return run.flow([[await stageRows(operation.output.sink, sql, db, run)]]);
    }
    case 'exchange':
      throw new Error('A fragment that writes an exchange gives no records.');
  }
}

export async function runFragmentIntoExchange(
  task: FragmentTask,
  shuffleId: number,
  buckets: number,
): Promise<MapStatus> {
  const db = TaskDatabase.of(task.run);
  return writeExchange(task.run, shuffleId, writeParquet(await prepare(task, db), buckets, db));
}

/** Makes the inputs and functions ready, and gives the whole query. */
async function prepare(task: FragmentTask, db: TaskDatabase): Promise<string> {
  const { inputs, functions, threads, disabledOptimizers } = task.operation;
  const definitions = [];
  for (const [name, part] of task.split.parts) {
    definitions.push(`${name} AS NOT MATERIALIZED (${await openInput(task, inputs[name], part, db)})`);
  }
  db.configure(threads, disabledOptimizers);
  for (const each of functions) db.useFunction(each);
  return definitions.length === 0 ? task.split.sql : `WITH ${definitions.join(', ')} SELECT * FROM (${task.split.sql})`;
}

async function openInput(task: FragmentTask, input: FragmentInput, part: unknown, db: TaskDatabase): Promise<string> {
  if (input.kind === 'files') return openFiles(input.source, part, db, task.run);
  if (input.kind === 'postgres') {
    const { openPostgres } = await import('../postgres/open.js');
    return openPostgres(input.source, part as string, db, task.run);
  }
  const dependency = task.dependencies[input.dependency];
  if (input.kind === 'rows') {
    return `FROM ${await db.createTable(input.fields, batchesOf(await task.openParent(dependency)))}`;
  }
  const files = new FileAssembler(() => db.scratchPath());
  if (dependency.kind === 'shuffle') {
    readExchange(task.run, dependency.shuffleId, part as ExchangePart, files);
  } else if (input.kind === 'pieces') {
    await readStoredTable(batchesOf(await task.openParent(dependency)), input.header, files);
  }
  if (files.paths.length === 0) return emptySelect(input.fields);
  // Statistics leave NaN out, so without `can_have_nan` a filter could skip the row groups that hold it.
  return `FROM read_parquet([${files.paths.map(quoteText).join(', ')}], hive_partitioning = false, can_have_nan = true)`;
}

async function* batchesOf(flow: Flow): AsyncGenerator<unknown[]> {
  for await (const batch of flow.batches()) yield recordsOf(batch);
}
