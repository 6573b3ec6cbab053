import type { TaskState } from './task-set.js';

type Fits = (task: TaskState) => boolean;

/** The tasks of a set that wait for a slot, by the executor that has their input cached. The last added goes first. */
export class PendingTasks {
  size = 0;
  private readonly anywhere: TaskState[] = [];
  private readonly byHolder = new Map<string, TaskState[]>();

  add(task: TaskState, holder?: string): void {
    this.size++;
    if (holder === undefined) return void this.anywhere.push(task);
    if (!this.byHolder.has(holder)) this.byHolder.set(holder, []);
    this.byHolder.get(holder)!.push(task);
  }

  /** Takes a task that loses nothing by running on the executor. */
  takeFor(executorId: string, fits: Fits): TaskState | undefined {
    return this.take(this.byHolder.get(executorId), fits) ?? this.take(this.anywhere, fits);
  }

  /** Takes a task away from a holder that is not worth waiting for. */
  takeFrom(givesUp: (holder: string) => boolean, fits: Fits): TaskState | undefined {
    for (const [holder, tasks] of this.byHolder) {
      const task = tasks.length > 0 && givesUp(holder) ? this.take(tasks, fits) : undefined;
      if (task) return task;
    }
    return undefined;
  }

  private take(tasks: TaskState[] | undefined, fits: Fits): TaskState | undefined {
    const index = tasks?.findLastIndex(fits) ?? -1;
    if (index === -1) return undefined;
    this.size--;
    return tasks!.splice(index, 1)[0];
  }
}
