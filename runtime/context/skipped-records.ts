import { createHash } from 'node:crypto';
import { plural } from '../format.js';
import { MAX_SAMPLES, SKIPPED_TOPIC, type SkipReport, type SkipTotals } from '../io/input/bad-records.js';
import type { Driver } from './driver.js';

interface Source {
  description: string;
  /** By partition, so that a retry counts nothing twice. */
  counts: Map<string, number>;
  total: number;
  logged: number;
  samples: Set<string>;
}

/** Counts the bad records that tasks skip, and logs them when a job ends. */
export class SkippedRecords {
  private readonly sources = new Map<string, Source>();

  constructor(private readonly driver: Driver) {
    driver.backend.answer(SKIPPED_TOPIC, (report) => this.add(report as SkipReport));
    driver.events.subscribe(({ type }) => type === 'jobEnded' && this.log());
  }

  /** Gives the source's id, which depends only on what is read and how. */
  watch(description: string, identity: unknown): string {
    const text = JSON.stringify(identity, (key, value) => (key === 'site' ? undefined : value));
    const sourceId = createHash('sha256').update(text).digest('hex');
    this.sources.set(sourceId, { description, counts: new Map(), total: 0, logged: 0, samples: new Set() });
    return sourceId;
  }

  private add({ sourceId, split, count, sample }: SkipReport): SkipTotals {
    const source = this.sources.get(sourceId)!;
    const known = source.counts.get(split) ?? 0;
    source.total += Math.max(0, count - known);
    source.counts.set(split, Math.max(count, known));
    if (sample !== undefined && source.samples.size < MAX_SAMPLES) source.samples.add(sample);
    return { total: source.total, wantsSamples: source.samples.size < MAX_SAMPLES };
  }

  private log(): void {
    for (const source of this.sources.values()) {
      const { description, total, logged, samples } = source;
      if (total === logged) continue;
      source.logged = total;
      const heading = `${description} skipped ${plural(total, 'bad record')}`;
      this.driver.log.warn([`${heading}${total > samples.size ? ', such as' : ''}:`, ...samples].join('\n  '));
    }
  }
}
