import type { SaveOptions } from '../../../shared/file-options/options.js';
import type { CsvSaveOptions } from '../../../shared/file-options/table-options.js';
import { fileSystemFor } from '../../../shared/file-systems/file-system.js';
import { resolvePath } from '../../../shared/file-systems/paths.js';
import * as z from '../../../shared/settings/zod.js';
import { checkFunction } from '../../arguments.js';
import { lastBatchIdsAmong, StreamCommits } from '../../commit/stream-batches.js';
import { locate } from '../../engine/locate-error.js';
import type { TableFormat } from '../files/options/read-options.js';
import { WRITE_SHAPES, type AnyWriteOptions, type ParquetWriteOptions } from '../files/options/write-options.js';
import { columnsToWrite, saveTable } from '../files/save-table.js';
import {
  addressOf,
  checkPostgresWriteOptions,
  checkUrl,
  POSTGRES_WRITE_SHAPE,
  type PostgresWriteOptions,
} from '../postgres/options.js';
import { existsInPostgres, lastBatchIdsInPostgres, saveToPostgres } from '../postgres/save-to-postgres.js';
import type { Query } from '../query/query.js';
import { relationOfFields } from '../relations/relation.js';
import { Batches } from '../streaming/batches.js';
import { splitWriteOptions, type StreamSettings, type StreamWriteOptions } from '../streaming/options.js';
import type { Sink } from '../streaming/sink.js';
import { StreamPlan } from '../streaming/stream-plan.js';
import { StreamRun } from '../streaming/stream-run.js';
import { Source } from '../text/source.js';
import { runQuery } from './actions.js';
import type { DataFrame } from './data-frame.js';
import { Plan } from './plan.js';
import type { SparkSession } from './spark-session.js';
import { StreamingQuery } from './streaming-query.js';

/** A stream always appends, and tells its batches apart by itself. */
type FileSinkOptions<Options> = Omit<Options, 'mode' | 'commitId'> & StreamWriteOptions;

const appendOnly = z.literal('append', 'A stream only appends. For another mode, use writeStream.foreachBatch');
const appendOrUpsert = z.enum(
  ['append', 'upsert'],
  'A stream appends or upserts. For another mode, use writeStream.foreachBatch',
);
const noCommitId = z.never('A stream commits each batch once by itself');

/**
 * Starts a streaming query. Each method takes the options that it has in `df.write`, and resolves once the query is
 * running. `df.writeStream` gives it.
 */
export class DataStreamWriter<R> {
  /** @internal */
  constructor(
    private readonly session: SparkSession,
    private readonly plan: Plan,
    private readonly frameOf: (plan: Plan) => DataFrame<R>,
  ) {}

  /**
   * Adds each batch to a folder of Parquet files, exactly once.
   * @example
   * await spark.range(3).write.json('in');
   * const { writeStream } = spark.readStream.json('in', { schema: { id: 'int' } });
   * const query = await writeStream.parquet('out', { checkpointLocation: 'log', trigger: 'availableNow' });
   * await query.awaitTermination();
   * await spark.read.parquet('out').count(); // => 3
   */
  parquet(path: string, options: FileSinkOptions<ParquetWriteOptions>): Promise<StreamingQuery> {
    return this.toFiles('parquet', path, options);
  }

  /**
   * Adds each batch to a folder of CSV files, exactly once.
   * @example
   * await spark.range(1).write.json('in');
   * const { writeStream } = spark.readStream.json('in', { schema: { id: 'int' } });
   * const query = await writeStream.csv('out', { checkpointLocation: 'log', trigger: 'availableNow' });
   * await query.awaitTermination();
   * await sc.textFile('out').collect(); // => ['id', '0']
   */
  csv(path: string, options: FileSinkOptions<CsvSaveOptions>): Promise<StreamingQuery> {
    return this.toFiles('csv', path, options);
  }

  /**
   * Adds each batch to a folder of JSON Lines files, exactly once.
   * @example
   * await spark.range(1).write.csv('in');
   * const { writeStream } = spark.readStream.csv('in', { schema: { id: 'int' } });
   * const query = await writeStream.json('out', { checkpointLocation: 'log', trigger: 'availableNow' });
   * await query.awaitTermination();
   * await sc.textFile('out').collect(); // => ['{"id":0}']
   */
  json(path: string, options: FileSinkOptions<SaveOptions>): Promise<StreamingQuery> {
    return this.toFiles('json', path, options);
  }

  /**
   * Adds each batch to a folder of text files, exactly once.
   * @example
   * await spark.range(1).write.json('in');
   * const { writeStream } = spark.readStream.text('in');
   * const query = await writeStream.text('out', { checkpointLocation: 'log', trigger: 'availableNow' });
   * await query.awaitTermination();
   * await sc.textFile('out').collect(); // => ['{"id":0}']
   */
  text(path: string, options: FileSinkOptions<SaveOptions>): Promise<StreamingQuery> {
    return this.toFiles('text', path, options);
  }

  /**
   * Appends or upserts each batch to a table of Postgres, exactly once. The default mode is `'append'`.
   * @example
   * await spark.range(3).write.json('in');
   * const target = { url: process.env.DATABASE_URL!, table: 'streamed' };
   * const { writeStream } = spark.readStream.json('in', { schema: { id: 'int' } });
   * const query = await writeStream.postgres({ ...target, checkpointLocation: 'log', trigger: 'availableNow' });
   * await query.awaitTermination();
   * await spark.read.postgres(target).count(); // => 3
   */
  async postgres(
    options: PostgresWriteOptions & StreamWriteOptions & { mode?: 'append' | 'upsert' },
  ): Promise<StreamingQuery> {
    const method = 'writeStream.postgres';
    // The URL is checked first, since other messages may quote what was given.
    checkUrl(method, options);
    const { settings, sinkOptions } = splitWriteOptions(method, options, {
      ...POSTGRES_WRITE_SHAPE,
      mode: appendOrUpsert,
    });
    checkPostgresWriteOptions(sinkOptions, method);
    const { engine } = this.session;
    const plan = this.plan.next(method, (relation) => relation);
    const save = { options: sinkOptions, call: plan.call };
    return this.start(plan, settings, {
      label: `postgres ${addressOf(sinkOptions.url)} ${sinkOptions.table}`,
      lastBatchIds: () => lastBatchIdsInPostgres(engine, sinkOptions),
      exists: () => existsInPostgres(engine, sinkOptions),
      open: (queryId) => (rows, batchId) =>
        runQuery(plan, () => saveToPostgres(engine, rows, { ...save, batch: { queryId, batchId } })),
    });
  }

  /**
   * Calls `f` on the driver with each batch, as an ordinary DataFrame. If `f` fails or the driver dies, the next run
   * calls it again with the same id and the same rows.
   * @example
   * await spark.range(3).write.json('in');
   * const counts: number[] = [];
   * const query = await spark.readStream.text('in').writeStream.foreachBatch(
   *   async (batch, id) => (counts[id] = await batch.count()),
   *   { checkpointLocation: 'log', trigger: 'availableNow' },
   * );
   * await query.awaitTermination();
   * counts; // => [3]
   */
  async foreachBatch(
    f: (batch: DataFrame<R>, id: number) => unknown,
    options: StreamWriteOptions,
  ): Promise<StreamingQuery> {
    const method = 'writeStream.foreachBatch';
    checkFunction(method, f);
    const { settings } = splitWriteOptions(method, options, {});
    const plan = this.plan.next(method, (relation) => relation);
    const write = async (rows: Query, batchId: number) => {
      await f(this.frameOf(planOfBatch(plan, rows)), batchId);
    };
    // Nothing but their names tells two functions apart.
    const label = settings.name === undefined ? 'foreachBatch' : `foreachBatch ${settings.name}`;
    return this.start(plan, settings, { label, open: () => write });
  }

  private async toFiles(
    format: TableFormat,
    path: string,
    given: FileSinkOptions<AnyWriteOptions>,
  ): Promise<StreamingQuery> {
    const method = `writeStream.${format}`;
    const shape = { ...WRITE_SHAPES[format], mode: appendOnly, commitId: noCommitId };
    const { settings, sinkOptions } = splitWriteOptions(method, given, shape);
    const plan = this.plan.next(method, (relation) => relation);
    const folder = resolvePath(path);
    const options = { ...sinkOptions, mode: 'append' } as AnyWriteOptions;
    const save = { format, path: folder, options, call: plan.call };
    return this.start(plan, settings, {
      label: `${format} ${folder}`,
      folder,
      checkFields: (fields) => columnsToWrite(fields, save),
      lastBatchIds: async () => {
        const fileSystem = await fileSystemFor(folder, this.session.engine.settings);
        return lastBatchIdsAmong(await fileSystem.list(folder));
      },
      open: (queryId) => {
        const stream = new StreamCommits(queryId);
        return (rows, id) =>
          runQuery(plan, () => saveTable(this.session.engine, rows, { ...save, batch: { stream, id } }));
      },
    });
  }

  private async start(plan: Plan, settings: StreamSettings, sink: Sink): Promise<StreamingQuery> {
    const { engine, activeStreams } = this.session;
    try {
      const query = await plan.query();
      const streamPlan = await StreamPlan.of(engine, query);
      sink.checkFields?.(await engine.describe(query));
      const batches = await Batches.open(engine.rddEngine.driver, streamPlan, settings.location, sink);
      const run = new StreamRun(engine.rddEngine, batches, sink, settings);
      activeStreams.add(run);
      void Promise.allSettled([run.ended]).then(() => activeStreams.delete(run));
      return new StreamingQuery(run);
    } catch (error) {
      throw locate(error, plan.call);
    }
  }
}

function planOfBatch({ session, call }: Plan, rows: Query): Plan {
  const source = new Source(rows.sql, [...rows.tables, ...rows.functions]);
  const build = async () => relationOfFields(source, await session.engine.describe(rows));
  return session.engine.rddEngine.asOperator(call.operator, () => new Plan(session, call.operator, build), call.site);
}
