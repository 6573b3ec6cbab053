// Where a slot puts a file's bytes, so that no reader sees them before the driver's commit.
import { appendFileSync } from 'node:fs';
import { BrazierError, hasCode } from '../../errors.js';
import { MIB } from '../../settings/units.js';
import type { FileTask } from '../file-task.js';
import type { StagedFile, Staging } from '../places/file-system.js';
import { childOf, isS3, stagingFolderOf } from '../places/paths.js';
import type { Output } from './encoder.js';

const APPEND_BYTES = 64 * 1024;
const MEMBER_BYTES = MIB;
/** S3 takes 10,000 parts, so a file may have 78 GiB. */
const PART_BYTES = 8 * MIB;
const PARTS_IN_FLIGHT = 2;

export interface Sink extends Output {
  readonly held: number;
  close(): StagedFile;
}

/** `serial` tells apart the files of one task. */
export function openSink(path: string, serial: number, staging: Staging, gzip: boolean, task: FileTask): Sink {
  const hidden = childOf(stagingFolderOf(staging), `${task.task.taskId}-${serial}`);
  const sink = isS3(path) ? new UploadSink(path, task) : new LocalSink(path, hidden);
  return gzip ? new GzipSink(sink) : sink;
}

/** Gathers bytes until there are enough to pass on. */
abstract class BufferedSink implements Sink {
  protected length = 0;
  protected size = 0;
  private pieces: Uint8Array[] = [];

  constructor(private readonly threshold: number) {}

  get held(): number {
    return this.length;
  }

  write(content: Uint8Array | string): void {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    this.pieces.push(bytes);
    this.length += bytes.length;
    this.size += bytes.length;
    if (this.length >= this.threshold) this.flush();
  }

  close(): StagedFile {
    if (this.length > 0 || this.size === 0) this.flush();
    return this.finish();
  }

  protected abstract send(bytes: Uint8Array): void;

  protected abstract finish(): StagedFile;

  private flush(): void {
    const { pieces } = this;
    this.pieces = [];
    this.length = 0;
    this.send(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
  }
}

/** It keeps no file open, as a task may write to more folders than a process has descriptors. */
class LocalSink extends BufferedSink {
  constructor(
    private readonly path: string,
    private readonly hidden: string,
  ) {
    super(APPEND_BYTES);
  }

  protected send(bytes: Uint8Array): void {
    try {
      appendFileSync(this.hidden, bytes);
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) throw error;
      const advice = 'Pods share no disk: save to S3, or to a volume that the driver and the executors all mount.';
      throw new BrazierError('OUTPUT_NOT_SHARED', `An executor does not see the folder of ${this.path}. ${advice}`);
    }
  }

  protected finish(): StagedFile {
    return { path: this.path, size: this.size, handle: this.hidden };
  }
}

class UploadSink extends BufferedSink {
  private id?: string;
  private readonly parts: string[] = [];
  private readonly inFlight: (() => string)[] = [];

  constructor(
    private readonly path: string,
    private readonly task: FileTask,
  ) {
    super(PART_BYTES);
  }

  protected send(bytes: Uint8Array): void {
    this.id ??= this.begin();
    const number = this.parts.length + this.inFlight.length + 1;
    this.inFlight.push(this.task.io.start('uploadPart', this.path, this.id, number, bytes));
    if (this.inFlight.length >= PARTS_IN_FLIGHT) this.parts.push(this.inFlight.shift()!());
  }

  protected finish(): StagedFile {
    for (const wait of this.inFlight.splice(0)) this.parts.push(wait());
    return { path: this.path, size: this.size, handle: this.id!, parts: this.parts };
  }

  private begin(): string {
    const { path, task } = this;
    const id = task.io.call('beginUpload', path);
    // The driver aborts what it finds at the job's end, but an attempt may outlive that.
    task.onEnd((error) => void (error !== undefined && task.io.start('abortUpload', path, id)));
    return id;
  }
}

/** Each piece is a gzip member of its own. Readers take members end to end as one file. */
class GzipSink extends BufferedSink {
  constructor(private readonly inner: Sink) {
    super(MEMBER_BYTES);
  }

  override get held(): number {
    return this.length + this.inner.held;
  }

  protected send(bytes: Uint8Array): void {
    this.inner.write(process.getBuiltinModule('node:zlib').gzipSync(bytes));
  }

  protected finish(): StagedFile {
    return this.inner.close();
  }
}
