// Assigns an executor's tasks to its slots. A message to a thread costs more than an empty task, so the tasks of a long
// queue are sent in batches. The driver builds a long queue only when tasks are short.
import type { StagePlan, Task } from '../../shared/plan/stage.js';
import type { Slot } from './slot.js';

const MAX_BATCH_SIZE = 16;
/** A slot gets at most this much of its share of the queue at once. */
const BATCH_SHARE = 0.25;
/** A batch that runs for longer than this holds a long task, and its other tasks should not wait behind that one. */
const MAX_BATCH_MS = 20;

export class SlotPool {
  /** Maps each slot to the time at which it got its latest batch. */
  private readonly assignedAt = new Map<Slot, number>();
  /** These tasks wait for a slot, oldest first. */
  private readonly queue: Task[] = [];
  private isStopping = false;

  constructor(private readonly planOf: (taskSetId: number) => StagePlan) {}

  get slots(): Slot[] {
    return [...this.assignedAt.keys()];
  }

  get isIdle(): boolean {
    return this.queue.length === 0 && this.slots.every((slot) => slot.isIdle);
  }

  add(slot: Slot): void {
    this.assignedAt.set(slot, 0);
    this.assignTasks();
  }

  remove(slot: Slot, unstarted: Task[]): void {
    this.assignedAt.delete(slot);
    this.requeue(unstarted);
  }

  submit(task: Task): void {
    this.queue.push(task);
    this.assignTasks();
  }

  /** Drops the task if it has not started, and signals its slot if it has. The caller must report a dropped task. */
  kill(taskId: number): 'dropped' | 'signalled' {
    const holder = this.slots.find((slot) => slot.holds(taskId));
    if (holder) this.requeue(holder.reclaimUnstarted());
    const index = this.queue.findIndex((task) => task.taskId === taskId);
    if (index >= 0) this.queue.splice(index, 1);
    else holder?.kill(taskId);
    this.assignTasks();
    return index >= 0 ? 'dropped' : 'signalled';
  }

  /** Gives each available slot a batch. The executor calls it whenever a task has ended. */
  assignTasks(): void {
    if (this.isStopping) return;
    const now = performance.now();
    const slotsOutnumberTasks = this.queue.length < this.slots.filter((slot) => slot.isAvailable).length;
    for (const [slot, assignedAt] of this.assignedAt) {
      if (slot.hasBacklog && (slotsOutnumberTasks || now - assignedAt > MAX_BATCH_MS))
        this.requeue(slot.reclaimUnstarted());
    }
    for (const slot of this.assignedAt.keys()) {
      if (!slot.isAvailable || this.queue.length === 0) continue;
      const batch = this.nextBatch();
      slot.run(batch, this.planOf(batch[0].taskSetId));
      this.assignedAt.set(slot, now);
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await Promise.all(this.slots.map((slot) => slot.stop()));
  }

  private nextBatch(): Task[] {
    const { queue } = this;
    const maxSize = Math.min(MAX_BATCH_SIZE, Math.ceil((BATCH_SHARE * queue.length) / this.assignedAt.size));
    let size = 1;
    while (size < maxSize && queue[size].taskSetId === queue[0].taskSetId) size++;
    return queue.splice(0, size);
  }

  private requeue(tasks: Task[]): void {
    if (tasks.length === 0) return;
    this.queue.push(...tasks);
    this.queue.sort((a, b) => a.taskId - b.taskId);
  }
}
