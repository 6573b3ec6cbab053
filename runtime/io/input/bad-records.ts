import { BrazierError } from '../../errors.js';
import type { FileTask } from '../file-task.js';
import type { Skipping } from '../plans.js';

export const SKIPPED_TOPIC = 'skippedRecords';
export const MAX_SAMPLES = 5;
const REPORT_EVERY = 1000;
const MAX_SHOWN_LENGTH = 80;

export interface SkipReport {
  sourceId: string;
  /** Names the partition of the source. */
  split: string;
  /** All that the task has skipped so far. */
  count: number;
  sample?: string;
}

export interface SkipTotals {
  total: number;
  wantsSamples: boolean;
}

/** What is wrong with a record, and what settles it. It is thrown, but is no Error: a stack trace costs too much. */
export class Flaw {
  constructor(readonly text: string) {}
}

/** A value for a message: quoted, and cut short. */
export function shown(value: string): string {
  return JSON.stringify(value.length > MAX_SHOWN_LENGTH ? `${value.slice(0, MAX_SHOWN_LENGTH)}…` : value);
}

/** Fails the task at a bad record, or counts it. */
export class BadRecords {
  private count = 0;
  private reported = 0;
  private totals: SkipTotals = { total: 0, wantsSamples: true };

  constructor(
    private readonly skipping: Skipping | undefined,
    private readonly split: string,
    private readonly task: FileTask,
  ) {
    task.onEnd((error) => error === undefined && this.count > this.reported && this.report());
  }

  /** Rethrows what is no Flaw. `place` is slow, and is called only for a record that is shown. */
  add(thrown: unknown, place: () => string): void {
    if (!(thrown instanceof Flaw)) throw thrown;
    const describe = () => `${place()}: ${thrown.text}`;
    if (!this.skipping) {
      throw new BrazierError('BAD_RECORD', `${describe()} To leave such records out, set onBadRecord: 'skip'.`);
    }
    if (++this.count === 1) this.report(undefined, describe);
    const unreported = this.count - this.reported;
    if (this.totals.wantsSamples && this.count <= MAX_SAMPLES) this.report(describe(), describe);
    else if (unreported >= REPORT_EVERY || this.totals.total + unreported > this.skipping.max) {
      this.report(undefined, describe);
    }
  }

  private report(sample?: string, describeLast?: () => string): void {
    const { sourceId, max } = this.skipping!;
    const report: SkipReport = { sourceId, split: this.split, count: this.count, sample };
    this.totals = this.task.io.call('askDriver', SKIPPED_TOPIC, report) as SkipTotals;
    this.reported = this.count;
    if (this.totals.total <= max) return;
    const last = describeLast ? ` The last is ${describeLast()}` : '';
    throw new BrazierError('BAD_RECORD', `There are more than maxBadRecords (${max}) bad records.${last}`);
  }
}
