/** Answers whether a time has come, and remembers the earliest time that has not. */
export class Clock {
  nextDueAt?: number;

  constructor(readonly now: number) {}

  hasPassed(since: string | number, seconds: number): boolean {
    const due = new Date(since).getTime() + seconds * 1000;
    if (due > this.now) this.nextDueAt = Math.min(this.nextDueAt ?? due, due);
    return due <= this.now;
  }
}
