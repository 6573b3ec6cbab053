import { staysOnDriver } from '../../../shared/closure/by-name.js';
import type { StreamingQueryProgress, StreamRun } from '../streaming/stream-run.js';

/** These queries have failed, and the program has not asked how they ended. */
const unnoticedFailures = new Set<StreamingQuery>();

/** Otherwise a program that never awaits its query would look successful to its scheduler. */
function failAtExit(): void {
  if (unnoticedFailures.size > 0) process.exitCode ||= 1;
}

/** This is a streaming query that has been started. Each method of `df.writeStream` gives one. */
export class StreamingQuery {
  /** @internal */
  private isAwaited = false;

  /** @internal */
  constructor(/** @internal */ private readonly run: StreamRun) {
    run.ended.catch(() => {
      if (this.isAwaited) return;
      unnoticedFailures.add(this);
      process.off('exit', failAtExit).on('exit', failAtExit);
    });
  }

  /**
   * This is the same in every run with one `checkpointLocation`. Together with a batch's id, it names that batch.
   * @example
   * await spark.range(3).write.json('in');
   * const { writeStream } = spark.readStream.text('in');
   * const first = await writeStream.text('out', { checkpointLocation: 'log' });
   * await first.stop();
   * const second = await writeStream.text('out', { checkpointLocation: 'log' });
   * await second.stop();
   * second.id === first.id; // => true
   */
  get id(): string {
    return this.run.id;
  }

  /**
   * This tells whether the query is still running.
   * @example
   * await spark.range(3).write.json('in');
   * const query = await spark.readStream.text('in').writeStream.text('out', { checkpointLocation: 'log' });
   * query.isActive; // => true
   * await query.stop();
   */
  get isActive(): boolean {
    return this.run.isActive;
  }

  /**
   * This describes the latest batch of this run. It is undefined until one is committed.
   * @example
   * await spark.range(3).coalesce(1).write.json('in');
   * const { writeStream } = spark.readStream.text('in');
   * const query = await writeStream.text('out', { checkpointLocation: 'log', trigger: 'availableNow' });
   * await query.awaitTermination();
   * query.lastProgress?.numInputFiles; // => 1
   */
  get lastProgress(): StreamingQueryProgress | undefined {
    return this.run.lastProgress;
  }

  /**
   * Waits until the query has ended or was stopped. It rejects with the query's error if that has failed.
   * @example
   * await spark.range(3).write.json('in');
   * const { writeStream } = spark.readStream.text('in');
   * const query = await writeStream.text('out', { checkpointLocation: 'log', trigger: 'availableNow' });
   * await query.awaitTermination();
   * query.isActive; // => false
   */
  async awaitTermination(): Promise<void> {
    this.isAwaited = true;
    unnoticedFailures.delete(this);
    await Promise.allSettled([this.run.ended]);
    // As with jobs, nothing is settled after a signal, and the process exits once it has cleaned up.
    if (this.run.isInterrupted) await new Promise(() => {});
    return this.run.ended;
  }

  /**
   * Ends the query once its running batch is done. That is cancelled after `spark.sql.streaming.stopTimeout`, and the
   * next run does it again.
   * @example
   * await spark.range(3).write.json('in');
   * const query = await spark.readStream.text('in').writeStream.text('out', { checkpointLocation: 'log' });
   * await query.stop();
   * query.isActive; // => false
   */
  stop(): Promise<void> {
    return this.run.stop();
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `StreamingQuery (${this.run.settings.name ?? this.id}, ${this.isActive ? 'active' : 'ended'})`;
  }
}

staysOnDriver(StreamingQuery, 'Only the driver can control a streaming query.');
