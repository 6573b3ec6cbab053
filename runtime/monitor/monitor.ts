import type { Logger } from '../log/logger.js';
import type { Application } from '../rpc/messages.js';
import type { EventBus } from './events.js';
import { Narration } from './narration.js';
import { ProgressBars } from './progress-bars.js';
import { StatusStore } from './status/store.js';
import { showTaskOutput } from './task-output.js';

/** All that watches a driver's events. */
export interface Monitor {
  uiWebUrl?: string;
  stop(): Promise<void>;
}

export async function startMonitor({ settings }: Application, events: EventBus, log: Logger): Promise<Monitor> {
  const store = new StatusStore(settings, true);
  const narration = new Narration(log);
  const bars = settings['spark.ui.showConsoleProgress'] && process.stderr.isTTY ? new ProgressBars(store) : undefined;
  events.subscribe((event) => {
    if (event.type === 'taskOutput') return showTaskOutput(event, store, log);
    store.apply(event);
    narration.apply(event);
    if (event.type === 'jobStarted' || event.type === 'jobEnded') bars?.update();
  });
  return { stop: async () => bars?.stop() };
}
