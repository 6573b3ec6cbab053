/** For each piece of work that may run, this many results may wait behind a slow one. */
const RESULTS_PER_WORKER = 4;

interface Entry<Result> {
  done?: { result: Result };
}

/** Runs async work on the items of an iterator, a limited number at once. It reads items only as it has room for them. */
export class WorkPool<Item, Result> {
  /** These items are running, or wait for their results to be taken, in the order in which they were read. */
  private readonly entries: Entry<Result>[] = [];
  private readonly running = new Set<Promise<void>>();
  private failure?: { error: unknown };
  private wake = () => {};

  constructor(
    private readonly work: (item: Item) => Promise<Result>,
    private readonly options: { concurrency: number; keepsOrder: boolean; signal: AbortSignal },
  ) {}

  /** Yields the results, and throws the first failure as soon as there is one. */
  async *run(items: Iterator<Item>): AsyncGenerator<Result> {
    let isExhausted = false;
    while (!isExhausted || this.entries.length > 0) {
      this.options.signal.throwIfAborted();
      if (this.failure) throw this.failure.error;
      const done = this.takeDone();
      if (done) {
        yield done.result;
      } else if (!isExhausted && this.hasRoom()) {
        const next = items.next();
        if (next.done) isExhausted = true;
        else this.start(next.value);
      } else {
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
      }
    }
  }

  /** Resolves when all work that has started has ended, in whatever way. */
  async settled(): Promise<void> {
    await Promise.all(this.running);
  }

  private hasRoom(): boolean {
    const { concurrency } = this.options;
    return this.running.size < concurrency && this.entries.length < concurrency * RESULTS_PER_WORKER;
  }

  private takeDone(): Entry<Result>['done'] {
    const index = this.options.keepsOrder ? 0 : this.entries.findIndex(({ done }) => done);
    const done = this.entries[index]?.done;
    if (done) this.entries.splice(index, 1);
    return done;
  }

  private start(item: Item): void {
    const entry: Entry<Result> = {};
    const end = (outcome: { result: Result } | { error: unknown }) => {
      if ('result' in outcome) entry.done = outcome;
      else this.failure ??= outcome;
      this.running.delete(running);
      this.wake();
    };
    const running: Promise<void> = this.work(item).then(
      (result) => end({ result }),
      (error: unknown) => end({ error }),
    );
    this.entries.push(entry);
    this.running.add(running);
  }
}
