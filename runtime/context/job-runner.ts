import { BrazierError } from '../errors.js';
import { lineageOf } from '../plan/node.js';
import type { JobRunner, JobSeries, JobSpec } from '../rdd/engine.js';
import { formatBytes } from '../settings/units.js';
import { decodeRecords } from '../values/frames.js';
import type { Driver } from './driver.js';
import { isInterrupted } from './process-end.js';

const NO_FRAMES = new Uint8Array();

/** Turns actions into jobs. */
export class DriverJobRunner implements JobRunner {
  private nextJobId = 0;

  constructor(private readonly driver: Driver) {}

  async run(spec: JobSpec): Promise<unknown[][]> {
    if (spec.onResult) {
      await this.runJob(spec, (index, frames) => spec.onResult!(index, decodeRecords(frames)));
      return [];
    }
    // Results wait as bytes, outside the heap, until it is sure that they are within the limit.
    const results = new Array<Uint8Array>(spec.partitions.length).fill(NO_FRAMES);
    let bytes = 0;
    await this.runJob(spec, (index, frames) => {
      bytes += frames.length - results[index].length;
      results[index] = frames;
      this.checkSize(spec.action, bytes);
      if (spec.series) this.checkSeries(spec, spec.series);
    });
    return results.map((frames, index) => {
      results[index] = NO_FRAMES;
      return decodeRecords(frames);
    });
  }

  private async runJob(spec: JobSpec, onResult: (index: number, frames: Uint8Array) => void): Promise<void> {
    const { node, partitions, action, site, properties = {}, signal } = spec;
    const { backend } = this.driver;
    signal?.throwIfAborted();
    const jobId = this.nextJobId++;
    const irrevocable = spec.onResult !== undefined;
    const cancel = () => backend.cancelJob(jobId, signal!.reason);
    signal?.addEventListener('abort', cancel);
    try {
      await backend.runJob({ jobId, node, partitions, action, site, properties, irrevocable }, onResult);
    } catch (error) {
      // An unhandled rejection would end the process before it has cleaned up.
      if (isInterrupted()) await new Promise(() => {});
      throw error;
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  private checkSeries(job: JobSpec, series: JobSeries): void {
    const { rolledBack } = this.driver.backend;
    if ((series.first ??= job) === job) series.rollbacks = rolledBack.length;
    const since = rolledBack.slice(series.rollbacks);
    if (since.length === 0) return;
    const dependencies = [...lineageOf(job.node)].flatMap((node) => node.dependencies);
    if (!dependencies.some((each) => each.kind === 'shuffle' && since.includes(each.shuffleId))) return;
    const problem = `A shuffle was lost between two jobs of ${job.action}, and its rerun may deal the records differently.`;
    throw new BrazierError('INDETERMINATE_STAGE', `${problem} Call checkpoint() on the RDD first.`);
  }

  private checkSize(action: string, bytes: number): void {
    const limit = this.driver.application.settings['spark.driver.maxResultSize'];
    if (limit === 0 || bytes <= limit) return;
    const problem = `The result of ${action} is larger than spark.driver.maxResultSize (${formatBytes(limit)}).`;
    throw new BrazierError('RESULT_TOO_LARGE', `${problem} Save it to files, or raise that setting.`);
  }
}
