import { BrazierError, messageOf } from '../../errors.js';

/** DuckDB ends a message with the SQL around the fault. That is SQL which we wrote, and not the user. */
const QUOTED_SQL = /\n\nLINE \d+:[\s\S]*$/;
const STEPPING_PREFIX = /^Failure running pending result task: /;
/** Brazier ends the names of columns with `#`, and perhaps a number, to keep them apart. */
const COLUMN_SUFFIX = /(?<=when casting from source column .*)#\d*$/;

/** Gives an error of DuckDB's a code. A task that fails with SQL_ERROR is not tried again. */
export function sqlErrorOf(error: unknown): BrazierError {
  if (error instanceof BrazierError) return error;
  const message = messageOf(error).replace(STEPPING_PREFIX, '').replace(QUOTED_SQL, '').replace(COLUMN_SUFFIX, '');
  if (message.startsWith('Out of Memory Error')) {
    const advice = 'Raise spark.executor.memory, or lower spark.sql.adaptive.advisoryPartitionSizeInBytes.';
    return new BrazierError('OUT_OF_MEMORY', `${message.split('\n')[0]}. ${advice}`);
  }
  if (/^(INTERNAL|FATAL) Error/.test(message)) return new BrazierError('SQL_ENGINE_FAILED', message);
  if (message.startsWith('IO Error')) return new BrazierError('SQL_IO_FAILED', message);
  return new BrazierError('SQL_ERROR', message);
}
