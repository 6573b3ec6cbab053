// Plans the tasks that read a table or query of Postgres.
import { MIB } from '../../../../shared/settings/units.js';
import type { PostgresSource, Server } from '../../../../shared/sql/postgres/plans.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import type { QueryEngine } from '../../execution/query-engine.js';
import type { ScanHints, TableContext } from '../../execution/tables/planned-table.js';
import type { Stages } from '../../planner/relations/context.js';
import { ONE_BUCKET, readMaps } from '../../planner/relations/exchange.js';
import { readInput, type Relation } from '../../planner/relations/relation.js';
import { Connections } from '../server/connections.js';
import { pushedFiltersOf } from './filters.js';
import { partitionerOf, whereClause } from './partitions.js';
import { Snapshot } from './snapshot.js';
import { estimateOf, type Source } from './source.js';
import { findInstability } from './unstable.js';
import { decodedValue, selectedValue, type SourceColumn } from './values.js';

/** A task with less to read than this costs more to start than it saves. */
const MIN_TASK_BYTES = 4 * MIB;
const MIN_BYTES_PER_VALUE = 8;
const MAX_SHOWN_CONDITIONS = 300;

interface ScanToPlan extends ScanHints {
  engine: QueryEngine;
  server: Server;
  source: Source;
  label: string;
  /** The source's columns at `places` get the names `columns`. */
  places: number[];
  columns: string[];
}

export async function planScan(scan: ScanToPlan, context: TableContext): Promise<Relation> {
  const { engine, server, source } = scan;
  const used = scan.places.map((place) => source.columns[place]);
  const connections = Connections.of(engine.rddEngine.driver);
  const snapshot = await context.resources.get(server.url, (signal) =>
    Snapshot.open(connections, server, source, signal),
  );
  const { connection } = snapshot;
  await snapshot.lock(source, used);

  const { conditions, isComplete } = await pushedFiltersOf(scan.filters, source, connection, engine);
  const limit = isComplete && scan.limit !== undefined ? ` LIMIT ${scan.limit}` : '';
  const selectOf = (range: string[]) =>
    `SELECT ${used.map(selectedValue).join(', ')} FROM ${source.from}${whereClause([...conditions, ...range])}${limit}`;
  const estimate = await estimateOf(connection, selectOf([]));
  const rowBytes = Math.max(estimate.width, Math.max(1, used.length) * MIN_BYTES_PER_VALUE);
  const partitioner = await partitionerOf(connection, source);
  const count = source.numPartitions ?? taskCountFor(estimate.rows * rowBytes, engine);
  const isSplit = partitioner !== undefined && count > 1;
  // A table that is cut by its pages is checked too, since a foreign table may inherit from it.
  const instability = isSplit ? await findInstability(connection, source.from) : undefined;
  const ranges = isSplit && !instability ? await partitioner(count, conditions) : [[]];

  // Rows that have no columns need only be counted.
  const parts = ranges.map(selectOf).map((sql) => (used.length > 0 ? sql : `SELECT count(*) FROM (${sql}) AS counted`));
  const fields = scan.places.map((place) => source.fields[place]);
  const input = context.inputOfPostgres(sourceForTasks(snapshot.accessId, used), fields);
  // The estimate for a filter can be far too low.
  const bytes = Math.max(source.estimatedRows, estimate.rows) * rowBytes;
  const sent = `${whereClause(conditions).slice(0, MAX_SHOWN_CONDITIONS)}${limit}`;
  const text = [
    `Scan ${scan.label} [${used.map(({ name }) => name).join(', ')}]`,
    ...(sent ? [`pushed down:${sent}`] : []),
    ...(instability ? [`in one task because of ${instability}`] : []),
  ].join(', ');
  const relation = readInput(input, parts, scan.columns, bytes, { text, inputs: [] });
  const scanned = { ...relation, isRepeatable: source.isRepeatable };
  return context.outlivesResources ? stored(scanned, context.stages) : scanned;
}

function taskCountFor(bytes: number, { rddEngine, settings }: QueryEngine): number {
  const toUseAllCores = Math.min(rddEngine.defaultParallelism, Math.floor(bytes / MIN_TASK_BYTES));
  return Math.max(1, toUseAllCores, Math.ceil(bytes / Math.max(1, settings['spark.sql.files.maxPartitionBytes'])));
}

function sourceForTasks(accessId: string, used: SourceColumn[]): PostgresSource {
  if (used.length === 0) return { accessId, width: 1, decode: 'SELECT true FROM copied, range(CAST(c0 AS BIGINT))' };
  const values = used.map(
    (column, index) => `${decodedValue(`copied.c${index}`, column)} AS ${quoteName(column.name)}`,
  );
  return { accessId, width: used.length, decode: `SELECT ${values.join(', ')} FROM copied` };
}

/**
 * An RDD or a cache may be computed at any later time, and a snapshot that lasted so long would keep Postgres from
 * vacuuming and from altering the table. So the rows are copied now.
 */
async function stored(relation: Relation, stages: Stages): Promise<Relation> {
  const exchange = await stages.store(relation, ONE_BUCKET, 'Copy');
  const eachTask = relation.tasks.map((_, start) => ({ start, end: start + 1 }));
  return readMaps(exchange, eachTask);
}
