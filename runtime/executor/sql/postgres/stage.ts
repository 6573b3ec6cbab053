// DuckDB writes a task's rows to a scratch file as CSV, which is then copied to the save's staging table.
import { statSync } from 'node:fs';
import { BrazierError } from '../../../shared/errors.js';
import type { PostgresSink } from '../../../shared/sql/postgres/plans.js';
import { quoteText } from '../../../shared/sql/schema/quote.js';
import type { RunningTask } from '../../../shared/task/running-task.js';
import type { TaskDatabase } from '../database/task-database.js';
import { withTaskConnection } from './connect.js';
import { copyFromFile } from './copy.js';

/** Runs the SELECT once, and gives the id with which its rows are marked. It runs in a slot. */
export async function stageRows(
  sink: PostgresSink,
  select: string,
  db: TaskDatabase,
  task: RunningTask,
): Promise<number> {
  const { taskId } = task.task;
  const path = db.scratchPath();
  const columns = [String(taskId), ...sink.values].map((value, index) => `${value} AS c${index}`).join(', ');
  const query = `SELECT ${columns} FROM (${select}) AS result`;
  const [{ Count: count }] = db.run(`COPY (${query}) TO ${quoteText(path)} (FORMAT csv, HEADER false)`);
  const rows = Number(count);
  if (rows === 0) return taskId;
  await withTaskConnection(task, sink.accessId, async (connection) => {
    await connection.begin('write');
    const staged = await copyFromFile(connection, `COPY ${sink.staging} FROM STDIN (FORMAT csv)`, path);
    if (staged !== rows) throw new BrazierError('POSTGRES_ERROR', `Postgres took ${staged} of a task's ${rows} rows.`);
    await connection.query('COMMIT');
  });
  task.count('outputRecords', rows);
  task.count('outputBytes', statSync(path).size);
  return taskId;
}
