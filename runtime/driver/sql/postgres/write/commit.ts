import { setTimeout } from 'node:timers/promises';
import { BrazierError, hasCode, messageOf } from '../../../../shared/errors.js';
import { Connection } from '../../../../shared/sql/postgres/connection.js';
import type { Server } from '../../../../shared/sql/postgres/plans.js';

const ASK_FOR_MS = 30_000;
const ASK_EVERY_MS = 250;

/** A server may answer a COMMIT before it is on disk. A streaming query would then go on, and could lose the batch. */
const WAIT_FOR_DISK = `
  SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'`;

/** Commits the connection's transaction. If the answer is lost, it asks the server what became of the transaction. */
export async function commit(connection: Connection): Promise<void> {
  await connection.query(WAIT_FOR_DISK);
  const [{ id }] = await connection.rows('SELECT pg_current_xact_id() AS id');
  // It is too late to cancel, and cutting the connection would only lose the answer.
  connection.ignoreSignal();
  try {
    await connection.query('COMMIT');
  } catch (error) {
    if (!hasCode(error, 'POSTGRES_UNAVAILABLE')) throw error;
    const outcome = await outcomeOf(connection.server, id);
    if (outcome === 'committed') return;
    if (outcome === 'aborted') throw error;
    const problem = `It is not known whether the rows were saved. ${messageOf(error)}`;
    const advice = `Before you run the save again, ask the server: SELECT pg_xact_status('${id}')`;
    throw new BrazierError('POSTGRES_COMMIT_UNKNOWN', `${problem}\n${advice}`, { cause: error });
  }
}

async function outcomeOf(server: Server, transactionId: string): Promise<string | undefined> {
  const ask = async (connection: Connection) => {
    const [{ status }] = await connection.rows('SELECT pg_xact_status($1) AS status', [transactionId]);
    return status;
  };
  const deadline = performance.now() + ASK_FOR_MS;
  while (performance.now() < deadline) {
    const status = await Connection.use(server, undefined, ask).catch(() => undefined);
    if (status === 'committed' || status === 'aborted') return status;
    await setTimeout(ASK_EVERY_MS);
  }
  return undefined;
}
