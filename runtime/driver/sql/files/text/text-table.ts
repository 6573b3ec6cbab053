import type { FileRange, ScanOf } from '../../../../shared/file-options/plans.js';
import { planSplits } from '../../../../shared/formats/input/splits.js';
import { MIB } from '../../../../shared/settings/units.js';
import type { FileSource, TableFile, TextScan } from '../../../../shared/sql/files/plans.js';
import { refuseUnusableNames, settleSeenType } from '../../../../shared/table-formats/samples.js';
import { unpackedBytesOf } from '../../../../shared/table-formats/sizes.js';
import { sqlOfType } from '../../../../shared/sql/values/data-type.js';
import { SkippedRecords } from '../../../files/skipped-records.js';
import type { FileScan, ScanRequest } from '../../query/file-table.js';
import type { TableDescription } from '../../query/table.js';
import type { FileContext } from '../listing/context.js';
import { PathTable, type PrunedTable, type TableInput } from '../listing/path-table.js';
import { takeSample } from './sample-table.js';

interface TextInput extends TableInput {
  scan: TextScan;
  /** Without this or declared columns, every column is a string. */
  infersTypes?: boolean;
  sampleBytes?: number;
}

/** Files of up to this size together are read whole to find their types, and larger ones are sampled. */
const MAX_BYTES_READ_WHOLE = 8 * MIB;
const DEFAULT_SAMPLE_BYTES = 2 * MIB;
/** These guesses stand in for a sample, where the columns are known without one. */
const BYTES_PER_VALUE = { csv: 8, json: 24, text: 80 };
/** A task with less than this to read costs more than it saves. */
const MIN_TASK_BYTES = MIB;

/** This is a table of CSV, JSON or text files. */
export class TextTable extends PathTable {
  constructor(
    context: FileContext,
    protected override readonly input: TextInput,
  ) {
    super(context, input);
  }

  protected async describeFiles(files: TableFile[]): Promise<TableDescription> {
    const { scan, declared, infersTypes } = this.input;
    const size = unpackedBytesOf(files);
    if (declared || scan.format === 'text') {
      const fields = declared ?? [{ name: 'value', type: 'VARCHAR' }];
      return { fields, estimatedRows: Math.ceil(size / (fields.length * BYTES_PER_VALUE[scan.format])) };
    }
    const sample = await this.sample(scan, files);
    refuseUnusableNames(sample.columns, this.label);
    // As in Spark, JSON has only 64-bit integers. CSV has 32-bit ones, if no record that was not seen can overflow them.
    const widensIntegers = scan.format === 'json' || !sample.isComplete;
    const fields = sample.columns.fields.map(([name, seen]) => ({
      name,
      type: infersTypes ? sqlOfType(settleSeenType(seen, widensIntegers)) : 'VARCHAR',
    }));
    const recordBytes = sample.records > 0 ? sample.bytes / sample.records : fields.length * BYTES_PER_VALUE.csv;
    return { fields, estimatedRows: Math.ceil(size / Math.max(1, recordBytes)) };
  }

  protected async scanFiles(table: PrunedTable, { cores }: ScanRequest): Promise<FileScan<FileSource>> {
    const { files, columns, allColumns } = table;
    const splits = this.splitsOf(files, cores);
    const scan = this.withSkipping(this.input.scan, splits);
    const isInferred = this.input.declared === undefined;
    return {
      source: { format: 'lines', scan, columns, allColumns, isInferred },
      splits,
      bytes: Math.ceil((unpackedBytesOf(files) * columns.length) / allColumns.length),
    };
  }

  private sample(scan: ScanOf<'csv' | 'json'>, files: TableFile[]) {
    const { infersTypes, skip } = this.input;
    // A record that the sample missed would be skipped as a bad one, so then all records are seen.
    const readsAll = skip !== undefined || unpackedBytesOf(files) <= MAX_BYTES_READ_WHOLE;
    const { sampleBytes = readsAll ? Infinity : DEFAULT_SAMPLE_BYTES } = this.input;
    const bytesPerFile = infersTypes ? sampleBytes / files.length : 0;
    const skipsBadRecords = skip !== undefined;
    const splitsOf = (cores: number) => {
      const splits = this.splitsOf(files, cores);
      return bytesPerFile === Infinity ? splits : firstRangesOf(splits, bytesPerFile);
    };
    return takeSample(this.context, this.label, { format: 'sample', scan, bytesPerFile, skipsBadRecords }, splitsOf);
  }

  /** The count of splits is a multiple of the cores, so that none is idle during the last tasks. */
  private splitsOf(files: TableFile[], cores: number): FileRange[][] {
    const { settings } = this.context;
    const maxBytes = settings['spark.sql.files.maxPartitionBytes'];
    const size = files.reduce((sum, file) => sum + file.size, 0);
    const evenCount = Math.ceil(size / maxBytes / cores) * cores;
    const worthwhile = Math.floor((size + files.length * (MIN_TASK_BYTES / 16)) / MIN_TASK_BYTES);
    const count = Math.max(1, this.input.minPartitions ?? Math.min(evenCount, worthwhile));
    const { scan } = this.input;
    const limits = { ...settings, 'spark.files.maxPartitionBytes': maxBytes };
    return planSplits(scan, files, count, limits);
  }

  private withSkipping(scan: TextScan, splits: FileRange[][]): TextScan {
    const { skip } = this.input;
    if (skip === undefined || scan.format === 'text') return scan;
    const skipped = SkippedRecords.of(this.context.rddEngine.driver);
    return { ...scan, skipping: skipped.watch(this.label, [scan, this.input.declared, splits], skip) };
  }
}

/** Keeps the start of each file. A range that ends early also keeps a task from asking S3 for more than it reads. */
function firstRangesOf(splits: FileRange[][], bytes: number): FileRange[][] {
  const shortened = (range: FileRange) =>
    range.end > range.size ? range : { ...range, end: Math.min(range.size, Math.ceil(bytes)) };
  const firstRanges = splits.map((ranges) => ranges.filter(({ start }) => start === 0).map(shortened));
  return firstRanges.filter((ranges) => ranges.length > 0);
}
