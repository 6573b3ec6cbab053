interface Claim {
  url: string;
  maxConnections: number;
  admit(): void;
}

/** Counts the connections to each URL, and makes those wait that would be too many. It does no I/O. */
export class ConnectionLimit<Holder> {
  private readonly waiting = new Map<Holder, Claim>();
  private readonly connected = new Map<Holder, Claim>();

  /** Resolves when the holder may connect. It never settles if the holder is released first. */
  acquire(holder: Holder, { url, maxConnections }: Omit<Claim, 'admit'>): Promise<void> {
    return new Promise((admit) => {
      this.waiting.set(holder, { url, maxConnections, admit });
      this.admitWaiting();
    });
  }

  /** Ends the connections and the waits of the holders that match. */
  release(matches: (holder: Holder) => boolean): void {
    for (const claims of [this.waiting, this.connected]) {
      for (const holder of claims.keys()) if (matches(holder)) claims.delete(holder);
    }
    this.admitWaiting();
  }

  private admitWaiting(): void {
    for (const [holder, claim] of this.waiting) {
      const others = [...this.connected.values()].filter(({ url }) => url === claim.url);
      if (others.length >= claim.maxConnections) continue;
      this.waiting.delete(holder);
      this.connected.set(holder, claim);
      claim.admit();
    }
  }
}
