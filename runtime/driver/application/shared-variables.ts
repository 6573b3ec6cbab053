import { RATE_TOPIC, type Rate } from '../../shared/async-calls/rate-limit.js';
import { mergeShare } from '../../shared/variables/accumulator.js';
import { BROADCAST_TOPIC, bytesOfBroadcast } from '../../shared/variables/broadcast.js';
import type { Driver } from './driver.js';
import { RateLimiter } from './rate-limiter.js';

/** Makes the driver answer tasks that ask for a broadcast or wait on a rate limit, and merge their accumulators. */
export function serveSharedVariables({ backend, events }: Driver): void {
  const limiter = new RateLimiter();
  backend.answer(BROADCAST_TOPIC, (key) => bytesOfBroadcast(key as string));
  backend.answer(RATE_TOPIC, (rate) => limiter.awaitTurn(rate as Rate));
  backend.onAccumulate = (updates, stageId, taskId) => {
    for (const update of updates) {
      const merged = mergeShare(update);
      if (merged) events.publish({ type: 'accumulated', stageId, taskId, ...merged });
    }
  };
}
