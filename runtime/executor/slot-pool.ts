// Deals an executor's tasks to its slots. A message to a thread costs more than an empty task, so a long queue, which
// the driver sends only of short tasks, is dealt several at a time.
import type { StagePlan, Task } from '../plan/stage.js';
import type { Slot } from './slot.js';

const MAX_HAND = 16;
/** A slot gets at most this much of its share of the queue at once. */
const HAND_SHARE = 0.25;
/** A hand that lasts longer holds a long task, and the others should not wait behind it. */
const HAND_PATIENCE_MS = 20;

export class SlotPool {
  /** With the time at which each got its hand. */
  private readonly dealtAt = new Map<Slot, number>();
  /** Tasks that wait for a slot, oldest first. */
  private readonly queue: Task[] = [];
  private isStopping = false;

  constructor(private readonly planOf: (taskSetId: number) => StagePlan) {}

  get slots(): Slot[] {
    return [...this.dealtAt.keys()];
  }

  get isIdle(): boolean {
    return this.queue.length === 0 && this.slots.every((slot) => slot.isIdle);
  }

  add(slot: Slot): void {
    this.dealtAt.set(slot, 0);
    this.deal();
  }

  remove(slot: Slot, unstarted: Task[]): void {
    this.dealtAt.delete(slot);
    this.requeue(unstarted);
  }

  submit(task: Task): void {
    this.queue.push(task);
    this.deal();
  }

  /** No slot will report the end of a task that was dropped before it started. */
  kill(taskId: number): 'dropped' | 'signalled' {
    const holder = this.slots.find((slot) => slot.holds(taskId));
    if (holder) this.requeue(holder.takeBack());
    const place = this.queue.findIndex((task) => task.taskId === taskId);
    if (place >= 0) this.queue.splice(place, 1);
    else holder?.kill(taskId);
    this.deal();
    return place >= 0 ? 'dropped' : 'signalled';
  }

  /** To be called whenever a task has ended. */
  deal(): void {
    if (this.isStopping) return;
    const now = performance.now();
    const isStarving = this.queue.length < this.slots.filter((slot) => slot.takesTasks).length;
    for (const [slot, dealtAt] of this.dealtAt) {
      if (slot.hasBacklog && (isStarving || now - dealtAt > HAND_PATIENCE_MS)) this.requeue(slot.takeBack());
    }
    for (const slot of this.dealtAt.keys()) {
      if (!slot.takesTasks || this.queue.length === 0) continue;
      const hand = this.nextHand();
      slot.run(hand, this.planOf(hand[0].taskSetId));
      this.dealtAt.set(slot, now);
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await Promise.all(this.slots.map((slot) => slot.stop()));
  }

  private nextHand(): Task[] {
    const { queue } = this;
    const most = Math.min(MAX_HAND, Math.ceil((HAND_SHARE * queue.length) / this.dealtAt.size));
    let size = 1;
    while (size < most && queue[size].taskSetId === queue[0].taskSetId) size++;
    return queue.splice(0, size);
  }

  private requeue(tasks: Task[]): void {
    if (tasks.length === 0) return;
    this.queue.push(...tasks);
    this.queue.sort((a, b) => a.taskId - b.taskId);
  }
}
