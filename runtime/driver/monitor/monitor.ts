import { messageOf } from '../../shared/errors.js';
import type { Logger } from '../../shared/log/logger.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';
import { ENV } from '../../shared/settings/environment.js';
import { CallLog } from './call-log.js';
import { describeEnvironment } from './describe-environment.js';
import type { EventLog } from './event-log/event-log.js';
import type { EventBus } from '../events/events.js';
import { FinalPages } from './final-pages.js';
import { LogListener } from './log-listener.js';
import { ProgressBars } from './progress-bars.js';
import { startUiServer, type UiServer } from './server.js';
import { StatusStore } from './store/status-store.js';

/** The monitor is all that listens to a driver's events: the Web UI, the event log, the progress bars and the log. */
export interface Monitor {
  uiWebUrl?: string;
  /** Saves the event log and frees the UI's port. The outcome can still be corrected afterwards. */
  stop(): Promise<void>;
  /** Tells whether an event log or an open page would hear of a corrected outcome. */
  hasAudience(): boolean;
  /** Saves the event log of a process that is exiting. */
  flushSync(): void;
  /** Frees what the stop has left. */
  release(): void;
}

async function openEventLog(application: ApplicationInfo, log: Logger): Promise<EventLog> {
  const { EventLog } = await import('./event-log/event-log.js');
  return EventLog.open(application, log);
}

/** Starts the Web UI. If that fails, the application runs on without it. */
async function serveUi(
  store: StatusStore,
  finalPages: FinalPages,
  port: number,
  log: Logger,
): Promise<UiServer | undefined> {
  const load = async () => (await import('./web-app.js')).driverListener(store, finalPages);
  try {
    const { [ENV.host]: podHost, [ENV.uiPathPrefix]: pathPrefix } = process.env;
    const server = await startUiServer({ port, podHost, pathPrefix, keepsProcessAlive: false, load });
    // A program whose output is piped stays quiet.
    const level = process.stderr.isTTY || log.isCollected ? 'info' : 'debug';
    log[level](`The Web UI is at ${server.url}`);
    return server;
  } catch (error) {
    log.warn(`There is no Web UI. Set spark.ui.port to a free port. ${messageOf(error)}`);
    return undefined;
  }
}

export async function startMonitor(application: ApplicationInfo, events: EventBus, log: Logger): Promise<Monitor> {
  const { settings } = application;
  const store = new StatusStore(settings, true);
  const logListener = new LogListener(log);
  const callLog = new CallLog(log);
  const bars = settings['spark.ui.showConsoleProgress'] && process.stderr.isTTY ? new ProgressBars(store) : undefined;
  const eventLog = settings['spark.eventLog.enabled'] ? await openEventLog(application, log) : undefined;
  const finalPages = new FinalPages();
  const server = settings['spark.ui.enabled']
    ? await serveUi(store, finalPages, settings['spark.ui.port'], log)
    : undefined;
  const storeIsRead = Boolean(server ?? bars);
  events.subscribe((event) => {
    if (event.type === 'taskOutput') {
      const { stream, text, executorId, stageId, taskId } = event;
      return log.output(stream, text, { executor: executorId, stage: stageId, task: taskId });
    }
    if (storeIsRead) store.apply(event);
    eventLog?.add(event);
    logListener.apply(event);
    callLog.apply(event);
    if (event.type === 'jobStarted' || event.type === 'jobEnded') bars?.update();
    if (event.type === 'applicationEnded') finalPages.send();
  });
  if (server ?? eventLog) events.publish({ type: 'environmentDescribed', environment: describeEnvironment(settings) });
  return {
    uiWebUrl: server?.url,
    async stop() {
      bars?.stop();
      server?.close();
      await eventLog?.flush();
    },
    hasAudience: () => eventLog !== undefined || !finalPages.isEmpty,
    flushSync: () => eventLog?.flushSync(),
    release() {
      server?.disconnect();
      eventLog?.close();
    },
  };
}
