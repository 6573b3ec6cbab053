interface Resource {
  close(): Promise<void>;
}

/** Holds what a query's tables keep open on the driver while its tasks run, such as a snapshot of a database. */
export class RunResources {
  private readonly opened = new Map<string, Promise<Resource>>();
  private isClosed = false;

  /** The signal aborts when the query is cancelled or fails. */
  constructor(private readonly signal: AbortSignal) {}

  /** Tables that ask with the same key share one resource. */
  get<T extends Resource>(key: string, open: (signal: AbortSignal) => Promise<T>): Promise<T> {
    // One branch of a query may still be planning after another has failed.
    if (this.isClosed) return Promise.reject(new Error('The query has ended.'));
    if (!this.opened.has(key)) this.opened.set(key, open(this.signal));
    return this.opened.get(key) as Promise<T>;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const closing = [...this.opened.values()].map(async (resource) => (await resource).close());
    this.opened.clear();
    await Promise.allSettled(closing);
  }
}
