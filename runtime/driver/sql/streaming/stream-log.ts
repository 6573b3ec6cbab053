// The log says which files each batch of a query has, and which batches the sink has got. A driver may be stopped at any
// moment and wake when another has the lock, so each write is either true whenever it comes, or cannot replace a file.
import { randomUUID } from 'node:crypto';
import { BrazierError, messageOf } from '../../../shared/errors.js';
import { concurrently } from '../../../shared/file-systems/concurrently.js';
import { fileSystemFor, type FileSystem } from '../../../shared/file-systems/file-system.js';
import { childOf, nameOf } from '../../../shared/file-systems/paths.js';
import { Lock, type LockHost } from '../../locks/lock.js';
import {
  damagedLog,
  decodeRecord,
  encodeRecord,
  entryName,
  filesSchema,
  parseEntryName,
  QUERY_FILE,
  querySchema,
  type EntryKind,
  type FilesBySource,
  type LoggedFile,
  type QueryRecord,
} from './log-format.js';

const SPARK_LOG_FOLDER = 'offsets';

export interface LoggedBatch {
  id: number;
  files: FilesBySource;
}

/** Two queries are the same if they agree in these. */
type QueryIdentity = Omit<QueryRecord, 'id'>;

export class StreamLog {
  /** This has, for each source, the files of all recorded batches by their paths. */
  readonly seen: Map<string, LoggedFile>[];
  queryId: string = randomUUID();
  /** This batch is recorded, and not known to be in the sink. */
  pending?: LoggedBatch;
  nextBatchId = 0;
  private snapshotId = -1;

  private constructor(
    private readonly fileSystem: FileSystem,
    readonly location: string,
    private readonly identity: QueryIdentity,
    private readonly lock: Lock,
    private readonly host: LockHost,
  ) {
    this.seen = identity.sources.map(() => new Map());
  }

  /** Locks the location and reads its log. It waits only for the lock of a driver that may be dead. */
  static async open(location: string, identity: QueryIdentity, host: LockHost): Promise<StreamLog> {
    const { settings } = host.application;
    const fileSystem = await fileSystemFor(location, settings);
    const lock = await Lock.acquire({ kind: 'folder', folder: location }, host, (holder) => {
      if (settings['spark.files.lockWait'] === undefined) throw locationInUse(location, holder);
    });
    const log = new StreamLog(fileSystem, location, identity, lock, host);
    try {
      await log.load();
      return log;
    } catch (error) {
      await log.close();
      throw error;
    }
  }

  /** Once this has resolved, the batch has these files in every later run. */
  async record(files: FilesBySource): Promise<LoggedBatch> {
    const batch = { id: this.nextBatchId, files };
    await this.create(this.pathOf('batch', batch.id), encodeRecord({ files }));
    this.add(batch);
    this.pending = batch;
    return batch;
  }

  /** Notes new sizes and versions for the files of the pending batch. Its paths stay the same. */
  async amend(batch: LoggedBatch): Promise<void> {
    await this.fileSystem.write(this.pathOf('batch', batch.id), encodeRecord({ files: batch.files }));
    this.add(batch);
  }

  /** Notes that the sink has the pending batch. */
  async commit({ id }: LoggedBatch): Promise<void> {
    await this.fileSystem.write(this.pathOf('commit', id), encodeRecord({}));
    this.pending = undefined;
    const interval = this.host.application.settings['spark.sql.streaming.fileSource.log.compactInterval'];
    if (id - this.snapshotId >= interval) await this.compact(id);
  }

  async close(): Promise<void> {
    await this.lock.release().catch((error: unknown) => {
      this.host.log.warn(`The lock on ${this.location} could not be released, and will run out: ${messageOf(error)}`);
    });
  }

  /** It throws if another driver has made the file, or has taken the lock. */
  private async create(path: string, content: string): Promise<void> {
    const { fileSystem, lock } = this;
    await lock.assertHeld();
    // If the answer to a request is lost, its retry finds the file that the request itself has made.
    const isOwn = (await fileSystem.create(path, content)) || String(await fileSystem.readIfExists(path)) === content;
    await lock.assertHeld();
    if (!isOwn) throw lock.lostError();
  }

  private async compact(batchId: number): Promise<void> {
    const files = this.seen.map((byPath) => [...byPath.values()]);
    await this.fileSystem.write(this.pathOf('snapshot', batchId), encodeRecord({ files }));
    this.snapshotId = batchId;
    await this.removeSuperseded(await this.entries());
  }

  private async removeSuperseded(entries: { kind: EntryKind; batchId: number }[]): Promise<void> {
    const { snapshotId } = this;
    const superseded = entries.filter(({ kind, batchId }) =>
      kind === 'snapshot' ? batchId < snapshotId : batchId <= snapshotId,
    );
    await this.fileSystem.remove(superseded.map(({ kind, batchId }) => this.pathOf(kind, batchId)));
  }

  private async load(): Promise<void> {
    const entries = await this.entries();
    await this.loadQuery(entries.length > 0);
    const latest = (...kinds: EntryKind[]) =>
      entries.reduce((id, { kind, batchId }) => (kinds.includes(kind) ? Math.max(id, batchId) : id), -1);
    this.snapshotId = latest('snapshot');
    if (this.snapshotId >= 0) this.add(await this.readWhole('snapshot', this.snapshotId));

    // A batch is recorded only after the one before it is committed.
    const lastCommitted = Math.max(latest('snapshot', 'commit'), latest('batch') - 1);
    const ids = Array.from({ length: lastCommitted - this.snapshotId }, (_, index) => this.snapshotId + 1 + index);
    for (const batch of await concurrently(ids, (id) => this.readWhole('batch', id))) this.add(batch);
    if (latest('batch') > lastCommitted) await this.loadPending();
    await this.removeSuperseded(entries);
  }

  private async loadPending(): Promise<void> {
    this.pending = await this.read('batch', this.nextBatchId);
    if (this.pending) return this.add(this.pending);
    // A kill can leave a local file half written. Its batch has then not begun.
    await this.lock.assertHeld();
    await this.fileSystem.remove([this.pathOf('batch', this.nextBatchId)]);
  }

  /** A location belongs to a query from its first batch on, so a mistyped path can still be corrected before that. */
  private async loadQuery(hasBatches: boolean): Promise<void> {
    const { fileSystem, location, identity } = this;
    const path = childOf(location, QUERY_FILE);
    const bytes = await fileSystem.readIfExists(path);
    const stored = decodeRecord(path, bytes, querySchema);
    if (stored) {
      this.queryId = stored.id;
      if (describeQuery(stored) === describeQuery(identity)) return;
      if (hasBatches) throw locationOfOtherQuery(path, stored, identity);
      return fileSystem.write(path, encodeRecord({ id: this.queryId, ...identity }));
    }
    // A kill can leave a local file empty. One with other content may be somebody else's.
    if (hasBatches || bytes?.length) throw damagedLog(path);
    if (await fileSystem.stat(childOf(location, SPARK_LOG_FOLDER))) throw locationOfSpark(location);
    if (bytes) await fileSystem.remove([path]);
    await this.create(path, encodeRecord({ id: this.queryId, ...identity }));
  }

  private add({ id, files }: LoggedBatch): void {
    for (const [source, byPath] of this.seen.entries()) {
      for (const file of files[source]) byPath.set(file[0], file);
    }
    this.nextBatchId = id + 1;
  }

  private async entries() {
    const listed = await this.fileSystem.list(this.location);
    return listed.flatMap(({ path }) => parseEntryName(nameOf(path)) ?? []);
  }

  private async read(kind: EntryKind, id: number): Promise<LoggedBatch | undefined> {
    const path = this.pathOf(kind, id);
    const record = decodeRecord(path, await this.fileSystem.readIfExists(path), filesSchema);
    if (record && record.files.length !== this.seen.length) throw damagedLog(path);
    return record && { id, files: record.files };
  }

  private async readWhole(kind: EntryKind, id: number): Promise<LoggedBatch> {
    const batch = await this.read(kind, id);
    if (!batch) throw damagedLog(this.pathOf(kind, id));
    return batch;
  }

  private pathOf(kind: EntryKind, batchId: number): string {
    return childOf(this.location, entryName(kind, batchId));
  }
}

function describeQuery({ sources, sink }: QueryIdentity): string {
  return `from ${sources.join(' and ')} to ${sink}`;
}

function locationInUse(location: string, holder: string): BrazierError {
  const problem = `A running query (${holder}) is using the checkpointLocation ${location}.`;
  const advice = 'Give each query a location of its own. To wait for that one to end, set spark.files.lockWait.';
  return new BrazierError('STREAM_LOCATION_IN_USE', `${problem} ${advice}`);
}

function locationOfSpark(location: string): BrazierError {
  const problem = `${location} holds a log of Apache Spark, which Brazier cannot read.`;
  const advice = 'A query with a new checkpointLocation reads all files again, so move away those that Spark has read.';
  return new BrazierError('STREAM_LOCATION_IN_USE', `${problem} ${advice}`);
}

function locationOfOtherQuery(path: string, stored: QueryIdentity, own: QueryIdentity): BrazierError {
  const problem = `${path} belongs to a query ${describeQuery(stored)}, and this one is ${describeQuery(own)}.`;
  const advice = 'Give each query a checkpointLocation of its own. If the data has only moved, correct that file.';
  return new BrazierError('STREAM_LOCATION_IN_USE', `${problem} ${advice}`);
}
