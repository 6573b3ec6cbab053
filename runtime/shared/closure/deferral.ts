/**
 * Orders the parts of a captured value so that cycles can be rebuilt. A class needs its superclass, and an instance its
 * class, before it exists. Their contents may refer back to it, and so wait until it does.
 */
export class Deferral {
  private holds = 0;
  private readonly waiting: (() => void)[] = [];

  /** Runs work that is needed to create an object, and holds back all contents meanwhile. `later` must follow. */
  holding<T>(work: () => T): T {
    this.holds++;
    const result = work();
    this.holds--;
    return result;
  }

  /** Runs work on the contents of an object that now exists, as soon as no other object is being created. */
  later(work: () => void): void {
    this.waiting.push(work);
    if (this.holds > 0) return;
    for (const next of this.waiting.splice(0)) next();
  }
}
