// Moves staged rows to their table, within the caller's transaction.
import { BrazierError } from '../../../../shared/errors.js';
import type { Connection } from '../../../../shared/sql/postgres/connection.js';
import { hasSqlState } from '../../../../shared/sql/postgres/errors.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import { lockName } from './lock-name.js';
import { ATTEMPT_COLUMN } from './staging.js';
import type { Target } from './target.js';

const ROW_AFFECTED_TWICE = '21000';
const NO_MATCHING_INDEX = '42P10';

/** Has Postgres plan the statements, so that a missing index or privilege shows before the job runs. */
export async function checkPublishing(connection: Connection, staging: string, target: Target): Promise<void> {
  if (!target.exists) return;
  if (target.mode === 'overwrite') await connection.query(`EXPLAIN DELETE FROM ${target.sql}`);
  await connection.query(`EXPLAIN ${insertStatement(staging, target)}`, [[]]).catch((error: unknown) => {
    throw explained(error, target);
  });
}

/** `attempts` has one task attempt for each partition. The rows of all others stay behind. */
export async function publish(connection: Connection, staging: string, target: Target, attempts: number[]) {
  // Two saves that create one table would collide, and two upserts could deadlock.
  if (!target.exists || target.mode === 'upsert') await lockName(connection, target.sql);
  if (!target.exists) await connection.query(createStatement(target));
  if (target.mode === 'overwrite') {
    // The lock keeps out other writers, but not readers. TRUNCATE would block those, or show them an empty table.
    await connection.query(`LOCK TABLE ${target.sql} IN SHARE ROW EXCLUSIVE MODE`);
    await connection.query(`DELETE FROM ${target.sql}`);
  }
  if (target.mode === 'upsert') await upsert(connection, staging, target, attempts);
  else await connection.query(insertStatement(staging, target), [attempts]);
}

function createStatement({ sql, mode, columns, key }: Target): string {
  const definitions = columns.map(({ name, type }) => `${quoteName(name)} ${type}`);
  if (key.length > 0) definitions.push(`PRIMARY KEY (${key.map(quoteName).join(', ')})`);
  return `CREATE TABLE ${mode === 'error' ? '' : 'IF NOT EXISTS '}${sql} (${definitions.join(', ')})`;
}

function insertStatement(staging: string, target: Target): string {
  const { sql, mode, columns, key, omitted } = target;
  const names = columns.map(({ name }) => name);
  const list = [...names, ...omitted].map(quoteName).join(', ');
  const insert = `INSERT INTO ${sql} AS target (${list}) ${selectStatement(staging, target)}`;
  if (mode !== 'upsert') return insert;
  const others = names.filter((name) => !key.includes(name)).map(quoteName);
  const updates = others.map((name) => `${name} = excluded.${name}`).join(', ');
  return `${insert} ON CONFLICT (${key.map(quoteName).join(', ')}) DO ${updates ? `UPDATE SET ${updates}` : 'NOTHING'}`;
}

/** Postgres checks NOT NULL before it looks for a conflict, so a row that only updates needs its stored values too. */
function selectStatement(staging: string, { sql, columns, key, omitted }: Target): string {
  const given = columns.map(({ name }) => `staged.${quoteName(name)}`);
  const stored = omitted.map((name) => `stored.${quoteName(name)}`);
  const join = omitted.length > 0 ? `LEFT JOIN ${sql} AS stored USING (${key.map(quoteName).join(', ')})` : '';
  const values = [...given, ...stored].join(', ');
  return `SELECT ${values} FROM ${staging} AS staged ${join} WHERE staged.${ATTEMPT_COLUMN} = ANY($1)`;
}

async function upsert(connection: Connection, staging: string, target: Target, attempts: number[]): Promise<void> {
  // Postgres does not say which key repeats, and only a savepoint lets the transaction ask after the failure.
  await connection.query('SAVEPOINT before_upsert');
  try {
    await connection.query(insertStatement(staging, target), [attempts]);
  } catch (error) {
    if (!hasSqlState(error, ROW_AFFECTED_TWICE)) throw explained(error, target);
    await connection.query('ROLLBACK TO before_upsert');
    throw repeatedKey(target, await findRepeatedKey(connection, staging, target, attempts), error);
  }
}

/** Gives nothing if the keys are equal only by the collation of the target's index. */
async function findRepeatedKey(connection: Connection, staging: string, { key }: Target, attempts: number[]) {
  const list = key.map(quoteName).join(', ');
  const rows = await connection.rows(
    `SELECT ROW(${list})::text AS value FROM ${staging} WHERE ${ATTEMPT_COLUMN} = ANY($1)
     GROUP BY ${list} HAVING count(*) > 1 LIMIT 1`,
    [attempts],
  );
  return rows.at(0)?.value;
}

function repeatedKey({ key }: Target, value: string | undefined, cause: unknown): BrazierError {
  const names = `(${key.join(', ')})`;
  const shown = value === undefined ? names : `${names} = ${value}`;
  const problem = `Two rows have the same key ${shown}, so an upsert cannot tell which is to count.`;
  const advice = 'Keep one of each, as dropDuplicates does. A stream can do that within foreachBatch.';
  return new BrazierError('POSTGRES_ERROR', `${problem} ${advice}`, { cause });
}

function explained(error: unknown, { sql, mode, key }: Target): unknown {
  if (mode !== 'upsert' || !hasSqlState(error, NO_MATCHING_INDEX)) return error;
  const message = `An upsert needs a primary key or a unique index on exactly (${key.join(', ')}) of ${sql}.`;
  return new BrazierError('POSTGRES_ERROR', message, { cause: error });
}
