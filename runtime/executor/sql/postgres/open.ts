// A task copies its partition to a scratch file as CSV, and DuckDB parses that.
import { BrazierError, hasCode } from '../../../shared/errors.js';
import { MIB } from '../../../shared/settings/units.js';
import type { Connection } from '../../../shared/sql/postgres/connection.js';
import { hasSqlState, snapshotEnded } from '../../../shared/sql/postgres/errors.js';
import type { PostgresSource } from '../../../shared/sql/postgres/plans.js';
import { quoteText } from '../../../shared/sql/schema/quote.js';
import type { RunningTask } from '../../../shared/task/running-task.js';
import type { TaskDatabase } from '../database/task-database.js';
import { refuseAttachedPartitions } from './attached-partitions.js';
import { withTaskConnection } from './connect.js';
import { copyToFile } from './copy.js';

const MIN_BUFFER_BYTES = 2 * MIB;
const LOCK_NOT_AVAILABLE = '55P03';

/** Postgres writes a null as nothing, and an empty string in quotes. */
const DIALECT = `auto_detect = false, header = true, delim = ',', quote = '"', escape = '"', new_line = '\\n',
  allow_quoted_nulls = false, compression = 'none', hive_partitioning = false, parallel = false`;

/** Gives a SELECT of the rows that `select` gives in Postgres. It runs in a slot. */
export async function openPostgres(
  source: PostgresSource,
  select: string,
  db: TaskDatabase,
  task: RunningTask,
): Promise<string> {
  const path = db.scratchPath();
  const names = Array.from({ length: source.width }, (_, index) => `c${index}`);
  const copied = await withTaskConnection(task, source.accessId, async (connection, { snapshotId }) => {
    await joinSnapshot(connection, snapshotId!);
    // Without a header, DuckDB would take a U+FEFF at the start of the first value for a byte order mark.
    const header = `${names.join(',')}\n`;
    const copy = `COPY (${select}) TO STDOUT (FORMAT csv)`;
    const result = await copyToFile(connection, copy, path, header).catch(explainLockTimeout);
    await refuseAttachedPartitions(connection);
    return result;
  });
  task.count('inputRecords', copied.rows);
  task.count('inputBytes', copied.bytes);
  const bufferBytes = Math.max(MIN_BUFFER_BYTES, 2 * copied.longestRowBytes + 2);
  const columns = names.map((name) => `${name}: 'VARCHAR'`).join(', ');
  const sizes = `buffer_size = ${bufferBytes}, max_line_size = ${bufferBytes}`;
  const rows = `read_csv(${quoteText(path)}, columns = {${columns}}, ${DIALECT}, ${sizes})`;
  return `WITH copied AS NOT MATERIALIZED (FROM ${rows}) ${source.decode}`;
}

async function joinSnapshot(connection: Connection, snapshotId: string): Promise<void> {
  await connection.begin('read', snapshotId).catch((error: unknown) => {
    throw hasCode(error, 'POSTGRES_ERROR') ? snapshotEnded(error) : error;
  });
  // The driver already holds the lock that this task needs. So the task can only be waiting behind a statement that
  // waits for the driver, which waits for the task. Postgres cannot see that deadlock.
  await connection.query("SET LOCAL lock_timeout = '3s'");
}

function explainLockTimeout(error: unknown): never {
  if (!hasSqlState(error, LOCK_NOT_AVAILABLE)) throw error;
  const problem = 'Another session wants an exclusive lock on a table that is being read, as ALTER TABLE does.';
  throw new BrazierError('POSTGRES_UNAVAILABLE', `${problem} Run the job again once that has ended.`, { cause: error });
}
