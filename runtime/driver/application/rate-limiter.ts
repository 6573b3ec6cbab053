import type { Rate } from '../../shared/async-calls/rate-limit.js';

/** Timers are late by about this much, and that many milliseconds of turns may be made up for at once. */
const SLACK_MS = 5;

interface Queue {
  waiting: (() => void)[];
  nextTurn: number;
}

/** Hands out evenly spaced turns. Time for which the driver was blocked is not made up for, as that would be a burst. */
export class RateLimiter {
  private readonly queues = new Map<number, Queue>();

  awaitTurn(rate: Rate): Promise<void> {
    return new Promise((resolve) => {
      const queue = this.queues.get(rate.id);
      if (queue) {
        queue.waiting.push(resolve);
        return;
      }
      this.queues.set(rate.id, { waiting: [resolve], nextTurn: performance.now() });
      this.release(rate);
    });
  }

  /** A queue lasts until its next turn comes with nobody waiting. */
  private release(rate: Rate): void {
    const queue = this.queues.get(rate.id)!;
    const now = performance.now();
    if (queue.waiting.length === 0 && queue.nextTurn <= now) {
      this.queues.delete(rate.id);
      return;
    }
    queue.nextTurn = Math.max(queue.nextTurn, now - SLACK_MS);
    while (queue.waiting.length > 0 && queue.nextTurn <= now) {
      const grantTurn = queue.waiting.shift()!;
      grantTurn();
      queue.nextTurn += 1000 / rate.perSecond;
    }
    setTimeout(() => this.release(rate), Math.max(1, queue.nextTurn - now)).unref();
  }
}
