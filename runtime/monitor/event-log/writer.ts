import { BrazierError, messageOf } from '../../errors.js';
import type { Logger } from '../../log/logger.js';
import { hideSecrets } from '../../log/secrets.js';
import type { Application } from '../../rpc/messages.js';
import { MIB } from '../../settings/units.js';
import type { SparkEvent } from '../events.js';
import { headerLine, partName } from './format.js';
import { openSink, type PartText, type Sink } from './sinks.js';

/** Small, since S3 cannot append, and the newest part is sent whole each time. */
const PART_LENGTH = MIB;
const MAX_UNSAVED_PARTS = 64;

/** Keeps the parts that are not saved in full, and saves them soon after they change. */
export class EventLogWriter {
  private readonly parts: PartText[] = [];
  private readonly header: string;
  private partsBegun = 0;
  private timer?: NodeJS.Timeout;
  private saving = Promise.resolve();
  private isSaveQueued = false;
  private failing = false;
  private closed = false;

  private constructor(
    private readonly sink: Sink,
    private readonly folder: string,
    { settings }: Application,
    private readonly log: Logger,
  ) {
    this.header = headerLine(settings);
    this.beginPart();
  }

  /** It fails now, rather than when the history is wanted, if the folder cannot be written to. */
  static async open(application: Application, log: Logger): Promise<EventLogWriter> {
    const { applicationId, attempt, settings } = application;
    const folder = `${settings['spark.eventLog.dir'].replace(/\/+$/, '')}/${applicationId}_${attempt}`;
    try {
      const writer = new EventLogWriter(await openSink(folder, settings), folder, application, log);
      await writer.saveParts();
      process.on('exit', writer.saveAtExit);
      return writer;
    } catch (cause) {
      const message = `The event log cannot be written to ${folder}: ${messageOf(cause)} Check spark.eventLog.dir.`;
      throw new BrazierError('EVENT_LOG_UNWRITABLE', hideSecrets(message), { cause });
    }
  }

  add(event: SparkEvent): void {
    if (this.closed) return;
    if (this.parts.at(-1)!.text.length >= PART_LENGTH) {
      if (this.parts.length === MAX_UNSAVED_PARTS) return this.giveUp();
      this.beginPart();
      if (!this.failing) void this.save();
    }
    this.parts.at(-1)!.text += `${hideSecrets(JSON.stringify(event))}\n`;
    this.timer ??= setTimeout(() => void this.save(), this.sink.delay).unref();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.save();
    process.off('exit', this.saveAtExit);
  }

  private get unsaved(): PartText[] {
    return this.parts.filter(({ text, saved }) => saved < text.length);
  }

  private beginPart(): void {
    this.parts.push({ name: partName(++this.partsBegun), text: this.header, saved: 0 });
  }

  private giveUp(): void {
    this.closed = true;
    this.log.warn(`The event log in ${this.folder} ends here, since too much of it could not be saved.`);
  }

  /** At most one save waits behind another, or a slow store would gather a backlog for `close` to wait out. */
  private save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.isSaveQueued) return this.saving;
    this.isSaveQueued = true;
    return (this.saving = this.saving.then(() => this.saveParts()).catch((error: unknown) => this.failed(error)));
  }

  private async saveParts(): Promise<void> {
    this.isSaveQueued = false;
    for (const part of this.unsaved) await this.sink.save(part);
    while (this.parts.length > 1 && this.parts[0].saved === this.parts[0].text.length) this.parts.shift();
    this.failing = false;
  }

  /** The application goes on, and what is unsaved is tried again with the next events. */
  private failed(error: unknown): void {
    if (!this.failing) this.log.warn(`The event log in ${this.folder} could not be saved: ${messageOf(error)}`);
    this.failing = true;
  }

  /** An uncaught error ends the process at once, and the last events are the ones that say why. */
  private readonly saveAtExit = (): void => {
    try {
      if (this.unsaved.length > 0) this.sink.saveNow(this.unsaved);
    } catch (error) {
      this.failed(error);
    }
  };
}
