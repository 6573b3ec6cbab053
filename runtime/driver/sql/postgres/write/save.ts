// A save has three steps. It prepares a staging table, its tasks copy their rows there, and it publishes those.
import { messageOf } from '../../../../shared/errors.js';
import { Connection } from '../../../../shared/sql/postgres/connection.js';
import type { Server } from '../../../../shared/sql/postgres/plans.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import type { Driver } from '../../../application/driver.js';
import type { Call } from '../../../engine/engine.js';
import { runAction } from '../../../engine/run-action.js';
import type { QueryEngine } from '../../execution/query-engine.js';
import type { Query } from '../../query/query.js';
import { columnsOf } from '../server/columns.js';
import { Connections } from '../server/connections.js';
import { checkName, findTable, qualifiedName } from '../server/table-name.js';
import { isPublished, prepareBatches, recordBatch, type Batch } from './batches.js';
import { commit } from './commit.js';
import { checkPublishing, publish } from './publish.js';
import { createStaging, dropStaging, findAbandonedStaging, reserveStagingName } from './staging.js';
import { targetOf, type Mode, type Target } from './target.js';
import { encodedValue } from './values.js';

interface SaveContext {
  engine: QueryEngine;
  query: Query;
  call: Call;
  server: Server;
  signal: AbortSignal;
}

interface SaveRequest {
  table: string;
  mode: Mode;
  key: string[];
  stagingSchema?: string;
  batch?: Batch;
  fields: Field[];
}

interface Prepared {
  target: Target;
  /** This is the staging table's name, as SQL. */
  staging: string;
  values: string[];
}

export async function stageAndPublish(context: SaveContext, request: SaveRequest): Promise<void> {
  const { engine, server, signal } = context;
  const { driver } = engine.rddEngine;
  const connections = Connections.of(driver);
  // This transaction publishes the rows. Until then it holds only the lock that marks the staging table as in use.
  const publisher = await Connection.open(server, signal);
  let prepared: Prepared | undefined;
  try {
    await publisher.begin('write');
    const stagingName = await reserveStagingName(publisher);
    prepared = await connections.use(server, signal, async (connection) => {
      await dropAll(connection, await findAbandonedStaging(connection), driver);
      return prepare(connection, stagingName, request);
    });
    if (!prepared) return;
    const attempts = await stage(context, prepared);
    if (request.batch && !(await recordBatch(publisher, prepared.target, request.batch))) return;
    await publish(publisher, prepared.staging, prepared.target, attempts);
    await commit(publisher);
  } finally {
    await publisher.close();
    if (prepared) await cleanUp(prepared.staging, server, driver);
  }
}

/** Gives nothing if the batch has been published before. */
async function prepare(connection: Connection, name: string, request: SaveRequest): Promise<Prepared | undefined> {
  await connection.begin('write');
  const table = await findTable(connection, request.table);
  if (request.batch) {
    await prepareBatches(connection, table);
    if (await isPublished(connection, table, request.batch)) return undefined;
  }
  const target = await targetOf(connection, table, request);
  const schema = request.stagingSchema ?? table.schema;
  checkName(schema);
  const staging = qualifiedName(schema, name);
  await createStaging(connection, staging, target);
  await checkPublishing(connection, staging, target);
  const [, ...columns] = await columnsOf(connection, staging);
  const values = request.fields.map((field, index) => encodedValue(field, columns[index]));
  await connection.query('COMMIT');
  return { target, staging, values };
}

/** Runs the query, and gives the one attempt of each task whose rows count. */
async function stage({ engine, query, call, server }: SaveContext, { staging, values }: Prepared): Promise<number[]> {
  const connections = Connections.of(engine.rddEngine.driver);
  const accessId = connections.grant(server);
  try {
    const output = { kind: 'postgres', sink: { accessId, staging, values } } as const;
    const action = { name: call.operator, site: call.site };
    return (await engine.withSink(query, call, output, (recipe) => runAction<number>(recipe, action))).flat();
  } finally {
    connections.revoke(accessId);
  }
}

/** It runs even after a cancellation, and its failure does not change the save's outcome. */
async function cleanUp(staging: string, server: Server, driver: Driver): Promise<void> {
  await Connections.of(driver)
    .use(server, undefined, (connection) => dropStaging(connection, staging))
    .catch((error: unknown) => warnOfLeftover(staging, error, driver));
}

async function dropAll(connection: Connection, stagingTables: string[], driver: Driver): Promise<void> {
  for (const staging of stagingTables) {
    await dropStaging(connection, staging).catch((error: unknown) => warnOfLeftover(staging, error, driver));
  }
}

function warnOfLeftover(staging: string, error: unknown, { log }: Driver): void {
  log.warn(`The staging table ${staging} could not be dropped, so a later save will drop it. ${messageOf(error)}`);
}
