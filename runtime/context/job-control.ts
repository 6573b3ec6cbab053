import { check, checkFunction, checkOptions } from '../rdd/arguments.js';
import { recipesOf } from '../rdd/core.js';
import type { RDD } from '../rdd/rdd.js';
import { TaskContext } from '../task/task-context.js';
import { PROPERTY, type JobOptions } from './job-scopes.js';
import { SharedVariables } from './shared-variables.js';

/** The part of SparkContext that runs, labels and cancels jobs. */
export class JobControl extends SharedVariables {
  /** Calls `f` on each of the partitions, or on all, and resolves to its results in that order. */
  async runJob<T, U>(
    rdd: RDD<T>,
    f: (records: IterableIterator<T>, context: TaskContext) => U | PromiseLike<U>,
    partitions?: readonly number[],
  ): Promise<U[]> {
    recipesOf(this.engine, 'runJob', [rdd]);
    checkFunction('runJob', f);
    const distinct = partitions && [...new Set(partitions)];
    const call = async (_index: number, records: IterableIterator<T>) => [await f(records, TaskContext.get()!)];
    const results = (await rdd.visit('runJob', call, distinct)).map(([result]) => result);
    if (!distinct) return results;
    const byPartition = new Map(distinct.map((partition, index) => [partition, results[index]]));
    return partitions.map((partition) => byPartition.get(partition) as U);
  }

  /** The options hold for every action that `work` starts, also after an `await`, and for no other. */
  withJobOptions<T>(options: JobOptions, work: () => T): T {
    checkOptions('withJobOptions', options, ['group', 'description', 'pool', 'signal']);
    checkFunction('withJobOptions', work);
    const { signal } = options;
    check(signal === undefined || signal instanceof AbortSignal, 'signal', 'an AbortSignal', signal);
    return this.engine.scopes.within(options, work);
  }

  /** Holds for the code that follows this call, and for what that code starts. Null removes the property. */
  setLocalProperty(name: string, value: string | null | undefined): void {
    this.engine.scopes.setProperties({ [name]: value });
  }

  getLocalProperty(name: string): string | undefined {
    return this.engine.scopes.property(name);
  }

  setJobDescription(description: string | null): void {
    this.setLocalProperty(PROPERTY.description, description);
  }

  setJobGroup(group: string, description?: string): void {
    this.engine.scopes.setProperties({ [PROPERTY.group]: group, [PROPERTY.description]: description });
  }

  clearJobGroup(): void {
    this.engine.scopes.setProperties({ [PROPERTY.group]: null, [PROPERTY.description]: null });
  }

  /** The group's running actions reject with JOB_CANCELLED. Later ones run. */
  cancelJobGroup(group: string): void {
    this.engine.scopes.cancelGroup(String(group));
  }

  cancelAllJobs(): void {
    this.engine.scopes.cancelAll();
  }
}
