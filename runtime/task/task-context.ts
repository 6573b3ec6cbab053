import { travelsByName } from '../closure/by-name.js';
import { runningTask, type RunningTask } from './running-task.js';

const contexts = new WeakMap<RunningTask, TaskContext>();

/** What a function can learn of the task that runs it. */
export class TaskContext {
  /** @internal */
  private readonly run: RunningTask;

  private constructor(run: unknown) {
    this.run = run as RunningTask;
  }

  /** Undefined on the driver. */
  static get(): TaskContext | undefined {
    const run = runningTask();
    if (run && !contexts.has(run)) contexts.set(run, new TaskContext(run));
    return run && contexts.get(run);
  }

  /** 0 on the driver. */
  static getPartitionId(): number {
    return runningTask()?.task.partition ?? 0;
  }

  /** Aborts when the task is killed, or has ended. */
  get signal(): AbortSignal {
    return this.run.signal;
  }

  /** That of the stage's last RDD. */
  partitionId(): number {
    return this.run.task.partition;
  }

  numPartitions(): number {
    return this.run.stage.numPartitions;
  }

  /** From 0, within this attempt of the stage. */
  attemptNumber(): number {
    return this.run.task.attempt;
  }

  /** No other attempt of any task of the SparkContext has it. */
  taskAttemptId(): number {
    return this.run.task.taskId;
  }

  stageId(): number {
    return this.run.stage.stageId;
  }

  stageAttemptNumber(): number {
    return this.run.stage.attempt;
  }

  getLocalProperty(name: string): string | undefined {
    const { properties } = this.run.stage;
    return Object.hasOwn(properties, name) ? properties[name] : undefined;
  }

  /** Unlike `signal`, it changes also while the task never waits. */
  isInterrupted(): boolean {
    return this.run.io.killed;
  }

  /** Runs however the task ends, last added first. It may be async, and by throwing it fails the task. */
  addTaskCompletionListener(listener: (context: TaskContext) => unknown): this {
    this.run.onEnd(() => listener(this));
    return this;
  }

  /** Runs before the completion listeners. */
  addTaskFailureListener(listener: (context: TaskContext, error: unknown) => unknown): this {
    this.run.onFailure((error) => listener(this, error));
    return this;
  }
}

travelsByName('TaskContext', TaskContext);
