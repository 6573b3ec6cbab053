import { BrazierError, messageOf } from '../../errors.js';

/** DuckDB ends a message with the SQL around the fault. That is SQL which we wrote, and not the user. */
const QUOTED_SQL = /\n\nLINE \d+:[\s\S]*$/;
const STEPPING_PREFIX = /^Failure running pending result task: /;
/** Brazier ends the names of columns with `#`, and perhaps a number, to keep them apart. */
const COLUMN_SUFFIX = /(?<=when casting from source column .*)#\d*$/;
/** This is how DuckDB fails on an INT96 timestamp whose day is negative, which it takes for a count of 2^31 or more. */
const NEGATIVE_INT96_DAY = /Information loss on integer cast: value [2-4]\d{9} outside of target range \[-2147483648,/;

/** Gives an error of DuckDB's a code. A task that fails with SQL_ERROR is not tried again. */
export function sqlErrorOf(error: unknown): BrazierError {
  if (error instanceof BrazierError) return error;
  const message = messageOf(error).replace(STEPPING_PREFIX, '').replace(QUOTED_SQL, '').replace(COLUMN_SUFFIX, '');
  if (message.startsWith('Out of Memory Error')) {
    const advice = 'Raise spark.executor.memory, or lower spark.sql.adaptive.advisoryPartitionSizeInBytes.';
    return new BrazierError('OUT_OF_MEMORY', `${message.split('\n')[0]}. ${advice}`);
  }
  if (NEGATIVE_INT96_DAY.test(message)) {
    const problem = 'A Parquet file seems to have an INT96 timestamp before 4713 BC, which a DataFrame cannot read.';
    const advice = "Leave its column out, or write it again with Spark's outputTimestampType set to TIMESTAMP_MICROS.";
    return new BrazierError('SQL_ENGINE_FAILED', `${problem} ${advice} DuckDB says: ${message.split('\n')[0]}`);
  }
  if (/^(INTERNAL|FATAL) Error/.test(message)) return new BrazierError('SQL_ENGINE_FAILED', message);
  if (message.startsWith('IO Error')) return new BrazierError('SQL_IO_FAILED', message);
  return new BrazierError('SQL_ERROR', message);
}
