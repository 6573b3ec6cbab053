import { travelsByName } from '../closure/by-name.js';
import { TRAVELS_AS, type Handle, type StandIn } from '../closure/handle.js';
import { runningTask } from '../task/running-task.js';

export const RATE_TOPIC = 'rate';

export interface Rate {
  id: number;
  perSecond: number;
}

let lastId = 0;

function newId(): number {
  lastId += 1;
  return lastId;
}

/** All tasks share one rate, and the driver hands out their turns. */
export class RateLimit implements Handle {
  private readonly rate: Rate;

  constructor(perSecond: number, id = newId()) {
    this.rate = { id, perSecond };
  }

  async awaitTurn(): Promise<void> {
    await runningTask()!.askDriver(RATE_TOPIC, this.rate);
  }

  [TRAVELS_AS](): StandIn<Rate> {
    return { revive: reviveRateLimit, state: this.rate, fingerprint: () => 'rate' };
  }
}

function reviveRateLimit({ id, perSecond }: Rate): RateLimit {
  return new RateLimit(perSecond, id);
}

travelsByName(import.meta.url, { reviveRateLimit });
