import type { TaskState } from './task-set.js';

type TaskFilter = (task: TaskState) => boolean;

/** Holds the tasks that wait for a slot, by the executor that has their input cached. The last added goes first. */
export class PendingTasks {
  size = 0;
  private readonly withoutHolder: TaskState[] = [];
  private readonly byHolder = new Map<string, TaskState[]>();

  add(task: TaskState, holder?: string): void {
    this.size++;
    if (holder === undefined) {
      this.withoutHolder.push(task);
      return;
    }
    if (!this.byHolder.has(holder)) this.byHolder.set(holder, []);
    this.byHolder.get(holder)!.push(task);
  }

  /** Takes a task whose input is cached on this executor, or on none. */
  takeFor(executorId: string, isAllowed: TaskFilter): TaskState | undefined {
    return this.take(this.byHolder.get(executorId), isAllowed) ?? this.take(this.withoutHolder, isAllowed);
  }

  /** Takes a task whose input is cached on an executor that is no longer worth waiting for. */
  takeFrom(stopsWaitingFor: (holder: string) => boolean, isAllowed: TaskFilter): TaskState | undefined {
    for (const [holder, tasks] of this.byHolder) {
      const task = tasks.length > 0 && stopsWaitingFor(holder) ? this.take(tasks, isAllowed) : undefined;
      if (task) return task;
    }
    return undefined;
  }

  private take(tasks: TaskState[] | undefined, isAllowed: TaskFilter): TaskState | undefined {
    const index = tasks?.findLastIndex(isAllowed) ?? -1;
    if (index === -1) return undefined;
    this.size--;
    return tasks!.splice(index, 1)[0];
  }
}
