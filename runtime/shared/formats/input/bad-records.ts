import { BrazierError } from '../../errors.js';
import type { FileTask } from '../access/file-task.js';
import type { Skipping } from '../../file-options/plans.js';
import { KeptRecords, type RawRecord } from './kept-records.js';

export const SKIPPED_TOPIC = 'skippedRecords';
export const MAX_SAMPLES = 5;
const REPORT_EVERY = 1000;
const MAX_QUOTED_LENGTH = 80;

export interface SkipReport {
  sourceId: string;
  /** Names the partition of the source. */
  split: string;
  /** This counts all that the task has skipped so far. */
  count: number;
  sample?: string;
}

export interface SkipTotals {
  total: number;
  wantsSamples: boolean;
}

/** This says what is wrong with a record, and what to do. It is thrown, but is no Error, as a stack trace is slow. */
export class RecordProblem {
  constructor(readonly text: string) {}
}

/** Quotes a value for a message, and cuts it short. */
export function quoteValue(value: string): string {
  return JSON.stringify(value.length > MAX_QUOTED_LENGTH ? `${value.slice(0, MAX_QUOTED_LENGTH)}…` : value);
}

/** Fails the task at a bad record, or counts it and perhaps keeps it. */
export class BadRecords {
  private count = 0;
  private reported = 0;
  private totals: SkipTotals = { total: 0, wantsSamples: true };
  private readonly kept?: KeptRecords;

  constructor(
    private readonly skipping: Skipping | undefined,
    private readonly split: string,
    private readonly task: FileTask,
  ) {
    const badRecordsFolder = skipping?.badRecordsFolder;
    if (skipping && badRecordsFolder) this.kept = new KeptRecords({ ...skipping, badRecordsFolder }, task);
    task.onEnd((error) => {
      this.kept?.close();
      if (error !== undefined) return;
      this.kept?.flush();
      if (this.count > this.reported) this.report();
    });
  }

  /** Rethrows anything but a RecordProblem. `find` is slow, and is called only for a record that is shown or kept. */
  add(thrown: unknown, find: () => RawRecord): void {
    if (!(thrown instanceof RecordProblem)) throw thrown;
    const keptLine = this.kept?.add(find(), thrown.text);
    const describe = () => {
      const { input, offset } = find();
      const place = keptLine === undefined ? input.placeOf(offset) : `${input.range.path}, line ${keptLine}`;
      return `${place}: ${thrown.text}`;
    };
    if (!this.skipping) {
      const advice = "To leave such records out, set onBadRecord: 'skip'. To also keep a copy, set badRecordsPath.";
      throw new BrazierError('BAD_RECORD', `${describe()} ${advice}`);
    }
    this.count += 1;
    if (this.count === 1) this.report(undefined, describe);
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
    // The records that ended the job are those that its owner will want to see.
    this.kept?.flush();
    const last = describeLast ? ` The last is ${describeLast()}` : '';
    throw new BrazierError('BAD_RECORD', `There are more than maxBadRecords (${max}) bad records.${last}`);
  }
}
