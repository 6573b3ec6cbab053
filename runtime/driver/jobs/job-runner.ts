import { BrazierError } from '../../shared/errors.js';
import { lineageOf } from '../../shared/plan/node.js';
import { checkArrayLength, readTaskResult, type TaskResult } from '../../shared/plan/task-result.js';
import { formatBytes } from '../../shared/settings/units.js';
import type { Driver } from '../application/driver.js';
import { currentInvocation, noteChangedVariables } from '../application/invocation.js';
import { isInterrupted } from '../application/process-end.js';
import { decodeResults } from './decode-results.js';
import type { JobRunner, JobSeries, JobSpec } from './job.js';
import { knownCount } from './known-count.js';

const NO_RESULT: TaskResult = { count: 0, largestBatchBytes: 0, frames: new Uint8Array() };

/** This hands jobs to the scheduler, and turns their results into records. */
export class DriverJobRunner implements JobRunner {
  private nextJobId = 0;

  constructor(private readonly driver: Driver) {
    // Local executors have just inherited the variables, and must hear of any that the program takes back.
    noteChangedVariables();
  }

  async run(spec: JobSpec): Promise<unknown[][]> {
    if (spec.onResult) {
      await this.runJob(spec, (index, result) => spec.onResult!(index, decodeResults([result], spec.action)[0]));
      return [];
    }
    checkArrayLength(knownCount(spec.node, spec.partitions) ?? 0, `The result of ${spec.action}`);
    // Results wait as bytes, outside the heap, until it is sure that they are within the limits.
    const results = new Array<TaskResult>(spec.partitions.length).fill(NO_RESULT);
    let bytes = 0;
    let count = 0;
    await this.runJob(spec, (index, result) => {
      // After a rollback, a partition's result takes the place of its earlier one.
      bytes += result.frames.length - results[index].frames.length;
      count += result.count - results[index].count;
      results[index] = result;
      this.checkSize(spec.action, bytes);
      checkArrayLength(count, `The result of ${spec.action}`);
      if (spec.series) this.checkSeries(spec, spec.series);
    });
    return decodeResults(results, spec.action);
  }

  /** A finished partition does not run again after a recovery, or its accumulator updates would count twice. */
  private async runJob(spec: JobSpec, onResult: (index: number, result: TaskResult) => void): Promise<void> {
    if (!spec.recover) return this.submit(spec, onResult);
    const unfinished = new Set(spec.partitions.keys());
    for (;;) {
      const indexes = [...unfinished];
      const partitions = indexes.map((index) => spec.partitions[index]);
      try {
        return await this.submit({ ...spec, partitions }, (position, result) => {
          unfinished.delete(indexes[position]);
          onResult(indexes[position], result);
        });
      } catch (error) {
        // Partitions of two runs of an indeterminate stage would repeat some records and lack others.
        const wouldMixRuns = spec.node.determinism === 'indeterminate' && unfinished.size < spec.partitions.length;
        if (wouldMixRuns || !(await spec.recover(error))) throw error;
      }
    }
  }

  private async submit(spec: JobSpec, onResult: (index: number, result: TaskResult) => void): Promise<void> {
    const { node, partitions, action, site, properties = {}, signal } = spec;
    const { backend } = this.driver;
    signal?.throwIfAborted();
    const jobId = this.nextJobId;
    this.nextJobId++;
    const irrevocable = spec.onResult !== undefined;
    const cancel = () => backend.cancelJob(jobId, signal!.reason);
    signal?.addEventListener('abort', cancel);
    try {
      const job = { jobId, node, partitions, action, site, properties, irrevocable, invocation: currentInvocation() };
      await backend.runJob(job, (index, bytes) => onResult(index, readTaskResult(bytes)));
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
    series.first ??= job;
    if (series.first === job) series.rollbacks = rolledBack.length;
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
