import { once } from 'node:events';
import { MessageChannel, receiveMessageOnPort, SHARE_ENV, Worker, type MessagePort } from 'node:worker_threads';
import { BrazierError, hasCode, messageOf } from '../../../shared/errors.js';
import { isS3, resolvePath } from '../../../shared/file-systems/paths.js';
import { formatDuration } from '../../../shared/format.js';
import type { Logger } from '../../../shared/log/logger.js';
import { hideSecrets } from '../../../shared/log/secrets.js';
import type { ApplicationInfo } from '../../../shared/settings/application-info.js';
import type { SparkEvent } from '../../events/events.js';
import { logName } from './format.js';
import type { WriterData, WriterRequest } from './writer-main.js';

const OPEN_TIMEOUT_MS = 60_000;
const FLUSH_TIMEOUT_MS = 15_000;
/** A log is saved at once after these events, since the program runs next and may never come back. */
const MILESTONES = new Set<SparkEvent['type']>(['applicationStarted', 'jobEnded', 'actionFailed']);
/** A milestone is saved within this time. The program waits for a disk, and does not for S3. */
const MILESTONE_MS = 1000;

/** Passes a driver's events to the thread that writes its log. */
export class EventLog {
  private hasEnded = false;
  private isThreadAlive = true;

  private constructor(
    private readonly worker: Worker,
    private readonly warnings: MessagePort,
    private readonly location: string,
    private readonly log: Logger,
  ) {
    warnings.on('message', (problem: string) => this.warn(problem)).unref();
    worker.on('error', (error) => {
      this.isThreadAlive = false;
      this.warn(`ends here: ${messageOf(error)}`);
    });
    worker.unref();
  }

  static async open({ applicationId, attempt, settings }: ApplicationInfo, log: Logger): Promise<EventLog> {
    const folder = `${settings['spark.eventLog.dir'].replace(/\/+$/, '')}/${logName(applicationId, attempt)}`;
    const { port1, port2 } = new MessageChannel();
    const workerData: WriterData = { folder, settings, warnings: port2 };
    const program = new URL('./writer-main.js', import.meta.url);
    const worker = new Worker(program, { workerData, transferList: [port2], execArgv: [], env: SHARE_ENV });
    try {
      await once(worker, 'message', { signal: AbortSignal.timeout(OPEN_TIMEOUT_MS) });
      return new EventLog(worker, port1, resolvePath(folder), log);
    } catch (cause) {
      void worker.terminate();
      const reason = hasCode(cause, 'ABORT_ERR')
        ? `No answer came in ${formatDuration(OPEN_TIMEOUT_MS)}.`
        : messageOf(cause);
      const message = `The event log cannot be written to ${folder}: ${reason} Check spark.eventLog.dir.`;
      throw new BrazierError('EVENT_LOG_UNWRITABLE', hideSecrets(message), { cause });
    }
  }

  add(event: SparkEvent): void {
    if (event.type === 'applicationEnded') {
      this.hasEnded = true;
      this.send({ type: 'stopHeartbeats' });
    } else if (this.hasEnded) {
      return;
    }
    this.send({ type: 'add', line: JSON.stringify(event) });
    if (!MILESTONES.has(event.type)) return;
    if (isS3(this.location)) this.send({ type: 'saveWithin', delay: MILESTONE_MS });
    else Atomics.wait(this.requestSave(), 0, 0, MILESTONE_MS);
  }

  async flush(): Promise<void> {
    // A wait on shared memory does not keep the process alive.
    this.worker.ref();
    const result = await Atomics.waitAsync(this.requestSave(), 0, 0, FLUSH_TIMEOUT_MS).value;
    this.worker.unref();
    this.reportFlush(result);
  }

  /** A process that is exiting cannot wait for the network, but it can wait for a thread. */
  flushSync(): void {
    this.reportFlush(Atomics.wait(this.requestSave(), 0, 0, FLUSH_TIMEOUT_MS));
  }

  close(): void {
    this.warnings.close();
    void this.worker.terminate();
  }

  private send(request: WriterRequest): void {
    this.worker.postMessage(request);
  }

  /** Returns a cell that turns from 0 to 1 when the save is over. */
  private requestSave(): Int32Array {
    const done = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    if (this.isThreadAlive) this.send({ type: 'save', done });
    else done[0] = 1;
    return done;
  }

  private reportFlush(result: string): void {
    if (result === 'timed-out') this.warn(`could not be saved in ${formatDuration(FLUSH_TIMEOUT_MS)}.`);
    // The process may end before the port's listener is called.
    const waiting = receiveMessageOnPort(this.warnings);
    if (waiting) this.warn(waiting.message as string);
  }

  private warn(problem: string): void {
    this.log.warn(`The event log in ${this.location} ${problem}`);
  }
}
