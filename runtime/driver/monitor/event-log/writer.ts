import { messageOf } from '../../../shared/errors.js';
import { MIB } from '../../../shared/settings/units.js';
import { partName } from './format.js';
import type { LogSink, PartText } from './sinks.js';

/** Parts are small, since S3 cannot append and the newest part is sent whole each time. */
const PART_LENGTH = MIB;
const MAX_UNSAVED_PARTS = 64;

/** Keeps the parts that are not saved in full, and saves them soon after they change. */
export class EventLogWriter {
  private readonly parts: PartText[] = [];
  private partsBegun = 0;
  private nextSave?: { time: number; timer: NodeJS.Timeout };
  private saving = Promise.resolve();
  private isSaveQueued = false;
  private failing = false;
  private hasGivenUp = false;

  /** `warn` gets words that follow the name of the log. */
  constructor(
    private readonly sink: LogSink,
    private readonly header: string,
    private readonly warn: (problem: string) => void,
  ) {
    this.beginPart();
  }

  /** Writes the header at once, so that an unwritable folder fails now and not when the history is wanted. */
  open(): Promise<void> {
    return this.saveParts();
  }

  add(line: string): void {
    if (this.hasGivenUp) return;
    if (this.parts.at(-1)!.text.length >= PART_LENGTH) {
      if (this.parts.length === MAX_UNSAVED_PARTS) return this.giveUp();
      this.beginPart();
      if (!this.failing) void this.save();
    }
    this.parts.at(-1)!.text += `${line}\n`;
    this.saveWithin(this.sink.delay);
  }

  saveWithin(delay: number): void {
    const time = Date.now() + delay;
    if (this.nextSave && this.nextSave.time <= time) return;
    clearTimeout(this.nextSave?.timer);
    this.nextSave = { time, timer: setTimeout(() => void this.save(), delay) };
  }

  /** At most one save waits behind another, or a slow store would gather a backlog for the last one to wait out. */
  save(): Promise<void> {
    clearTimeout(this.nextSave?.timer);
    this.nextSave = undefined;
    if (this.isSaveQueued) return this.saving;
    this.isSaveQueued = true;
    this.saving = this.saving.then(() => this.saveParts()).catch((error: unknown) => this.failed(error));
    return this.saving;
  }

  private beginPart(): void {
    this.partsBegun++;
    this.parts.push({ name: partName(this.partsBegun), text: this.header, saved: 0 });
  }

  private giveUp(): void {
    this.hasGivenUp = true;
    this.warn('ends here, since too much of it could not be saved.');
  }

  private async saveParts(): Promise<void> {
    this.isSaveQueued = false;
    const unsaved = this.parts.filter(({ text, saved }) => saved < text.length);
    for (const part of unsaved) await this.sink.save(part);
    while (this.parts.length > 1 && this.parts[0].saved === this.parts[0].text.length) this.parts.shift();
    this.failing = false;
  }

  /** The application goes on, and what is unsaved is tried again with the next events. */
  private failed(error: unknown): void {
    if (!this.failing) this.warn(`could not be saved: ${messageOf(error)}`);
    this.failing = true;
  }
}
