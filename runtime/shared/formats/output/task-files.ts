import { MIB } from '../../settings/units.js';
import type { FileTask } from '../access/file-task.js';
import type { StagedFile } from '../../file-systems/file-system.js';
import type { FilesPlan } from '../../file-options/plans.js';
import type { Encoder, Output } from './encoder.js';
import { outputPathOf } from './output-path.js';
import { groupByFolder } from './partitioning.js';
import { openSink, type Sink } from './sinks.js';

/** Past this, the fullest file is ended, and its folder gets another if more records come. */
const MAX_HELD_BYTES = 48 * MIB;

interface OpenFile {
  sink: Sink;
  encoder: Encoder;
}

/** This writes the files of one attempt: one for each folder that its records go to. */
export class TaskFiles {
  private readonly open = new Map<string, OpenFile>();
  private readonly countsByFolder = new Map<string, number>();
  private readonly staged: StagedFile[] = [];

  constructor(
    private readonly plan: FilesPlan,
    private readonly makeEncoder: (out: Output) => Encoder,
    private readonly task: FileTask,
  ) {}

  write(records: unknown[]): void {
    if (records.length === 0) return;
    const { partitionBy, format } = this.plan;
    for (const [folder, group] of groupByFolder(records, partitionBy, format === 'object')) {
      this.fileIn(folder).encoder.write(group);
    }
    this.task.count('outputRecords', records.length);
    if (this.open.size > 1) this.limitMemory();
  }

  close(): StagedFile[] {
    if (this.writesEmptyFile()) this.fileIn('');
    for (const folder of [...this.open.keys()]) this.end(folder);
    return this.staged;
  }

  /** As in Spark, each partition has a text or object file, and Parquet has at least one, to hold the schema. */
  private writesEmptyFile(): boolean {
    const { plan } = this;
    if (plan.partitionBy.length > 0) return false;
    if (plan.format === 'parquet') return this.task.task.partition === 0 && plan.schema.fields.length > 0;
    return plan.format === 'text' || plan.format === 'object';
  }

  private fileIn(folder: string): OpenFile {
    const known = this.open.get(folder);
    if (known) return known;
    const { staging, gzip } = this.plan;
    const earlier = this.countsByFolder.get(folder) ?? 0;
    this.countsByFolder.set(folder, earlier + 1);
    const path = outputPathOf(staging, folder, this.task.task.partition, earlier);
    const sink = openSink(path, staging, this.task, { gzip });
    const file = { sink, encoder: this.makeEncoder(sink) };
    this.open.set(folder, file);
    return file;
  }

  private limitMemory(): void {
    let total = 0;
    for (const file of this.open.values()) total += heldBy(file);
    if (total <= MAX_HELD_BYTES) return;
    for (const [folder, file] of [...this.open].sort(([, a], [, b]) => heldBy(b) - heldBy(a))) {
      total -= heldBy(file);
      this.end(folder);
      if (total <= MAX_HELD_BYTES) return;
    }
  }

  private end(folder: string): void {
    const { sink, encoder } = this.open.get(folder)!;
    this.open.delete(folder);
    encoder.finish?.();
    const file = sink.close();
    this.task.count('outputBytes', file.size);
    this.staged.push({ ...file, ...encoder.describe?.() });
  }
}

function heldBy({ sink, encoder }: OpenFile): number {
  return sink.held + (encoder.held ?? 0);
}
