// This thread writes an event log. It goes on saving events and heartbeats while the program blocks the main thread.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { hideSecrets } from '../../../shared/log/secrets.js';
import type { Settings } from '../../../shared/settings/settings.js';
import type { SparkEvent } from '../../events/events.js';
import { headerLine, HEARTBEAT_MS } from './format.js';
import { openLogSink } from './sinks.js';
import { EventLogWriter } from './writer.js';

export interface WriterData {
  folder: string;
  settings: Settings;
  warnings: MessagePort;
}

export type WriterRequest =
  | { type: 'add'; line: string }
  | { type: 'saveWithin'; delay: number }
  /** The thread sets `done` to 1 once it has saved all earlier lines, or has failed to. */
  | { type: 'save'; done: Int32Array }
  | { type: 'stopHeartbeats' };

const { folder, settings, warnings } = workerData as WriterData;
const sink = await openLogSink(folder, settings);
const writer = new EventLogWriter(sink, headerLine(settings), (problem) => warnings.postMessage(problem));
await writer.open();

const heartbeats = setInterval(() => {
  writer.add(JSON.stringify({ type: 'heartbeat', time: Date.now() } satisfies SparkEvent));
}, HEARTBEAT_MS);

async function saveAndTell(done: Int32Array): Promise<void> {
  await writer.save();
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
}

parentPort!.on('message', (request: WriterRequest) => {
  switch (request.type) {
    case 'add':
      return writer.add(hideSecrets(request.line));
    case 'saveWithin':
      return writer.saveWithin(request.delay);
    case 'save':
      return void saveAndTell(request.done);
    case 'stopHeartbeats':
      return clearInterval(heartbeats);
  }
});
parentPort!.postMessage('opened');
