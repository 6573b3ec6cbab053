import { travelsByName } from '../closure/by-name.js';
import { runningTask, type RunningTask } from './running-task.js';

const contexts = new WeakMap<RunningTask, TaskContext>();

/**
 * Tells a function about the task that runs it. A task is the work on one partition in one stage.
 *
 * @example
 * await sc.parallelize(['a', 'b'], 2).map(() => TaskContext.get()?.partitionId()).collect(); // => [0, 1]
 */
export class TaskContext {
  /** @internal */
  private readonly run: RunningTask;

  private constructor(run: unknown) {
    this.run = run as RunningTask;
  }

  /**
   * Returns the context of the running task, or undefined on the driver.
   *
   * @example
   * TaskContext.get(); // => undefined
   * await sc.parallelize([1]).map(() => TaskContext.get() !== undefined).first(); // => true
   */
  static get(): TaskContext | undefined {
    const run = runningTask();
    if (run && !contexts.has(run)) contexts.set(run, new TaskContext(run));
    return run && contexts.get(run);
  }

  /**
   * Returns the index of the running task's partition, or 0 on the driver.
   *
   * @example
   * await sc.parallelize(['a', 'b'], 2).map(() => TaskContext.getPartitionId()).collect(); // => [0, 1]
   */
  static getPartitionId(): number {
    return runningTask()?.task.partition ?? 0;
  }

  /**
   * Gives a signal that aborts when the task is killed or has ended. Pass it to `fetch` and similar calls.
   *
   * @example
   * await sc.parallelize([1]).map(() => TaskContext.get()!.signal.aborted).first(); // => false
   */
  get signal(): AbortSignal {
    return this.run.signal;
  }

  /**
   * Returns the index of the partition that the task computes, in the last RDD of its stage.
   *
   * @example
   * await sc.parallelize(['a', 'b'], 2).map(() => TaskContext.get()!.partitionId()).collect(); // => [0, 1]
   */
  partitionId(): number {
    return this.run.task.partition;
  }

  /**
   * Returns the number of partitions of the task's stage.
   *
   * @example
   * await sc.parallelize([1, 2, 3], 3).map(() => TaskContext.get()!.numPartitions()).first(); // => 3
   */
  numPartitions(): number {
    return this.run.stage.numPartitions;
  }

  /**
   * Returns how often this task was started before, within this attempt of its stage. The first attempt is 0.
   *
   * @example
   * await sc.parallelize([1], 1).map(() => TaskContext.get()!.attemptNumber()).first(); // => 0
   */
  attemptNumber(): number {
    return this.run.task.attempt;
  }

  /**
   * Returns an id that no other attempt of any task of this SparkContext has.
   *
   * @example
   * await sc.parallelize([1, 2], 2).map(() => TaskContext.get()!.taskAttemptId()).distinct().count(); // => 2
   */
  taskAttemptId(): number {
    return this.run.task.taskId;
  }

  /**
   * Returns the id of the task's stage, as the Web UI shows it.
   *
   * @example
   * await sc.parallelize([1, 2], 2).map(() => TaskContext.get()!.stageId()).distinct().count(); // => 1
   */
  stageId(): number {
    return this.run.stage.stageId;
  }

  /**
   * Returns how often the task's stage was started before. The first attempt is 0.
   *
   * @example
   * await sc.parallelize([1], 1).map(() => TaskContext.get()!.stageAttemptNumber()).first(); // => 0
   */
  stageAttemptNumber(): number {
    return this.run.stage.attempt;
  }

  /**
   * Returns a property that the driver set for this job, or undefined.
   *
   * @example
   * const labels = sc.parallelize([1], 1).map(() => TaskContext.get()!.getLocalProperty('label'));
   * sc.setLocalProperty('label', 'nightly');
   * await labels.first(); // => 'nightly'
   * sc.setLocalProperty('label', undefined);
   */
  getLocalProperty(name: string): string | undefined {
    const { properties } = this.run.stage;
    return Object.hasOwn(properties, name) ? properties[name] : undefined;
  }

  /**
   * Tells whether the task was killed. Unlike `signal`, it also changes during a loop that never awaits.
   *
   * @example
   * await sc.parallelize([1]).map(() => TaskContext.get()!.isInterrupted()).first(); // => false
   */
  isInterrupted(): boolean {
    return this.run.io.killed;
  }

  /**
   * Adds a listener that runs however the task ends. The last one added runs first. A listener may be async, and fails
   * the task if it throws.
   *
   * @example
   * const numbers = sc.parallelize([1], 1).map((n) => {
   *   TaskContext.get()!.addTaskCompletionListener(() => console.log('closing'));
   *   return n;
   * });
   * await numbers.count(); // prints: closing
   */
  addTaskCompletionListener(listener: (context: TaskContext) => unknown): this {
    this.run.onEnd(() => listener(this));
    return this;
  }

  /**
   * Adds a listener that runs if the task fails, before the completion listeners.
   *
   * @example
   * const failing = sc.parallelize([1], 1).map(() => {
   *   TaskContext.get()!.addTaskFailureListener(() => console.log('rolling back'));
   *   throw new Error('no good');
   * });
   * await failing.count().catch(() => {}); // prints: rolling back
   */
  addTaskFailureListener(listener: (context: TaskContext, error: unknown) => unknown): this {
    this.run.onFailure((error) => listener(this, error));
    return this;
  }
}

travelsByName(import.meta.url, { TaskContext });
