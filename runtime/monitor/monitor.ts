import type { Logger } from '../log/logger.js';
import type { Application } from '../rpc/messages.js';
import type { EventBus } from './events.js';

/** All that watches a driver's events. */
export interface Monitor {
  uiWebUrl?: string;
  stop(): Promise<void>;
}

export async function startMonitor(_application: Application, events: EventBus, _log: Logger): Promise<Monitor> {
  events.subscribe((event) => {
    if (event.type === 'taskOutput') process[event.stream].write(event.text);
  });
  return { stop: async () => {} };
}
