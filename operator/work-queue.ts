const WORKERS = 16;
const STARTS_PER_SECOND = 500;
const REFILL_EVERY_MS = 100;
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Resolves to the time at which the key is due again, if any. */
type Reconcile = (key: string) => Promise<number | undefined>;

/** Works on each key once for any number of changes, never twice at a time, and backs off where it fails. */
export class WorkQueue {
  private readonly waiting = new Set<string>();
  private readonly running = new Set<string>();
  private readonly failures = new Map<string, number>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private startsLeft = 0;

  constructor(
    private readonly reconcile: Reconcile,
    private readonly onError: (key: string, error: unknown) => void,
  ) {}

  get depth(): number {
    return this.waiting.size;
  }

  start(): void {
    const refill = () => {
      this.startsLeft = (STARTS_PER_SECOND * REFILL_EVERY_MS) / 1000;
      this.startWaiting();
    };
    setInterval(refill, REFILL_EVERY_MS).unref();
    refill();
  }

  add(key: string): void {
    this.waiting.add(key);
    queueMicrotask(() => this.startWaiting());
  }

  private startWaiting(): void {
    for (const key of this.waiting) {
      if (this.running.size >= WORKERS || this.startsLeft <= 0) return;
      if (this.running.has(key)) continue;
      this.startsLeft--;
      this.waiting.delete(key);
      void this.run(key);
    }
  }

  private async run(key: string): Promise<void> {
    this.running.add(key);
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    try {
      const dueAt = await this.reconcile(key);
      this.failures.delete(key);
      if (dueAt !== undefined) this.addAfter(key, dueAt - Date.now());
    } catch (error) {
      const failures = this.failures.get(key) ?? 0;
      this.failures.set(key, failures + 1);
      this.addAfter(key, Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS));
      this.onError(key, error);
    }
    this.running.delete(key);
    this.startWaiting();
  }

  private addAfter(key: string, milliseconds: number): void {
    const delay = Math.min(Math.max(1, milliseconds), LONGEST_TIMER_MS);
    const timer = setTimeout(() => this.add(key), delay).unref();
    this.timers.set(key, timer);
  }
}
