import { messageOf } from '../errors.js';
import type { Logger } from '../log/logger.js';
import type { Application } from '../rpc/messages.js';
import { ENV } from '../settings/environment.js';
import { describeEnvironment } from './describe-environment.js';
import type { EventLogWriter } from './event-log/writer.js';
import type { EventBus } from './events.js';
import { Narration } from './narration.js';
import { ProgressBars } from './progress-bars.js';
import { startUiServer, type UiServer } from './server.js';
import { StatusStore } from './status/store.js';

/** All that watches a driver's events. */
export interface Monitor {
  uiWebUrl?: string;
  stop(): Promise<void>;
}

async function openEventLog(application: Application, log: Logger): Promise<EventLogWriter> {
  const { EventLogWriter } = await import('./event-log/writer.js');
  return EventLogWriter.open(application, log);
}

/** An application runs on without its UI. */
async function serveUi(store: StatusStore, port: number, log: Logger): Promise<UiServer | undefined> {
  const load = async () => (await import('./web-app.js')).driverListener(store);
  try {
    const server = await startUiServer({ port, podHost: process.env[ENV.host], keepsProcessAlive: false, load });
    // A program whose output is piped stays quiet.
    log[process.stderr.isTTY || log.isCollected ? 'info' : 'debug'](`The Web UI is at ${server.url}`);
    return server;
  } catch (error) {
    log.warn(`There is no Web UI. Set spark.ui.port to a free port. ${messageOf(error)}`);
    return undefined;
  }
}

export async function startMonitor(application: Application, events: EventBus, log: Logger): Promise<Monitor> {
  const { settings } = application;
  const store = new StatusStore(settings, true);
  const narration = new Narration(log);
  const bars = settings['spark.ui.showConsoleProgress'] && process.stderr.isTTY ? new ProgressBars(store) : undefined;
  const eventLog = settings['spark.eventLog.enabled'] ? await openEventLog(application, log) : undefined;
  const server = settings['spark.ui.enabled'] ? await serveUi(store, settings['spark.ui.port'], log) : undefined;
  const storeIsRead = Boolean(server ?? bars);
  events.subscribe((event) => {
    if (event.type === 'taskOutput') {
      const { stream, text, executorId, stageId, taskId } = event;
      return log.output(stream, text, { executor: executorId, stage: stageId, task: taskId });
    }
    if (storeIsRead) store.apply(event);
    eventLog?.add(event);
    narration.apply(event);
    if (event.type === 'jobStarted' || event.type === 'jobEnded') bars?.update();
  });
  if (server ?? eventLog) events.publish({ type: 'environmentDescribed', environment: describeEnvironment(settings) });
  return {
    uiWebUrl: server?.url,
    async stop() {
      bars?.stop();
      server?.close();
      await eventLog?.close();
    },
  };
}
