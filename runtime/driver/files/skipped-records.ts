import { createHash } from 'node:crypto';
import type { Skipping } from '../../shared/file-options/plans.js';
import { plural } from '../../shared/format.js';
import {
  MAX_SAMPLES,
  SKIPPED_TOPIC,
  type SkipReport,
  type SkipTotals,
} from '../../shared/formats/input/bad-records.js';
import {
  KEEP_TOPIC,
  KNOWN_LINE_TOPIC,
  type KeepRequest,
  type KnownLineRequest,
  type LinePosition,
} from '../../shared/formats/input/kept-records.js';
import type { Driver } from '../application/driver.js';
import { BadRecordFiles, type SkipOptions } from './bad-record-files.js';

interface Source {
  description: string;
  /** It counts by partition, so that a retry counts nothing twice. */
  counts: Map<string, number>;
  total: number;
  logged: number;
  samples: Set<string>;
  /** Tasks have found the lines of these offsets, by file. */
  knownLines: Map<string, LinePosition[]>;
  /** The source is forgotten once all these plans are gone, so that a program that runs for weeks does not grow. */
  plans: WeakRef<Skipping>[];
}

const START_OF_FILE: LinePosition = { offset: 0, line: 1 };
const byDriver = new WeakMap<Driver, SkippedRecords>();

/** Counts the bad records that tasks skip, logs them when a job ends, and stores those that a reader keeps. */
export class SkippedRecords {
  private readonly sources = new Map<string, Source>();
  private readonly files: BadRecordFiles;

  /** A driver has one, which the readers of RDDs and of tables share. */
  static of(driver: Driver): SkippedRecords {
    const records = byDriver.get(driver) ?? new SkippedRecords(driver);
    byDriver.set(driver, records);
    return records;
  }

  private constructor(private readonly driver: Driver) {
    this.files = new BadRecordFiles(driver.application.settings);
    driver.backend.answer(SKIPPED_TOPIC, (report) => this.add(report as SkipReport));
    driver.backend.answer(KEEP_TOPIC, (request) => this.keep(request as KeepRequest));
    driver.backend.answer(KNOWN_LINE_TOPIC, (request) => this.knownLine(request as KnownLineRequest));
    driver.events.subscribe(({ type }) => {
      if (type === 'jobEnded') this.log();
    });
  }

  /** Gives the part of a plan that skips records. Its id depends only on what is read and how. */
  watch(description: string, identity: unknown[], options: SkipOptions): Skipping {
    const parts = options.badRecordsFolder === undefined ? identity : [...identity, options.badRecordsFolder];
    // The id is hashed into checkpoints' fingerprints, and the first release had no outerKeys.
    const text = JSON.stringify(parts, (key, value) => (key === 'site' || key === 'outerKeys' ? undefined : value));
    const sourceId = createHash('sha256').update(text).digest('hex');
    const skipping = { sourceId, ...options };
    const earlierPlans = this.sources.get(sourceId)?.plans.filter((plan) => plan.deref() !== undefined) ?? [];
    this.sources.set(sourceId, {
      description,
      counts: new Map(),
      total: 0,
      logged: 0,
      samples: new Set(),
      knownLines: new Map(),
      plans: [...earlierPlans, new WeakRef(skipping)],
    });
    return skipping;
  }

  private add({ sourceId, split, count, sample }: SkipReport): SkipTotals {
    const source = this.sources.get(sourceId);
    // A killed attempt may outlast its plan.
    if (!source) return { total: count, wantsSamples: false };
    const known = source.counts.get(split) ?? 0;
    source.total += Math.max(0, count - known);
    source.counts.set(split, Math.max(count, known));
    if (sample !== undefined && source.samples.size < MAX_SAMPLES) source.samples.add(sample);
    return { total: source.total, wantsSamples: source.samples.size < MAX_SAMPLES };
  }

  private keep({ sourceId, outputPath, records }: KeepRequest): Promise<void> {
    const { file, offset, line } = records.at(-1)!;
    const knownLines = this.sources.get(sourceId)?.knownLines;
    const others = knownLines?.get(file)?.filter((known) => known.offset !== offset) ?? [];
    knownLines?.set(file, [...others, { offset, line }]);
    return this.files.add(outputPath, records);
  }

  private knownLine({ sourceId, file, offset }: KnownLineRequest): LinePosition {
    const positions = this.sources.get(sourceId)?.knownLines.get(file) ?? [];
    const earlier = positions.filter((known) => known.offset <= offset);
    return earlier.reduce((a, b) => (b.offset > a.offset ? b : a), START_OF_FILE);
  }

  private log(): void {
    for (const [sourceId, source] of this.sources) {
      const { description, total, logged, samples, plans } = source;
      if (plans.every((plan) => plan.deref() === undefined)) this.sources.delete(sourceId);
      if (total === logged) continue;
      source.logged = total;
      const heading = `${description} skipped ${plural(total, 'bad record')}`;
      this.driver.log.warn([`${heading}${total > samples.size ? ', such as' : ''}:`, ...samples].join('\n  '));
    }
  }
}
