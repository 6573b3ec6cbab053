/** Counts milliseconds, but not those for which the user's program blocks this thread. It must be read often. */
export class ResponsiveClock {
  private elapsed = 0;
  private lastRead = performance.now();

  constructor(private readonly longestStep: number) {}

  now(): number {
    const read = performance.now();
    this.elapsed += Math.min(read - this.lastRead, this.longestStep);
    this.lastRead = read;
    return this.elapsed;
  }
}
