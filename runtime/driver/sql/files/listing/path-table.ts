import { BrazierError } from '../../../../shared/errors.js';
import type { InputListing } from '../../../../shared/file-systems/list-inputs.js';
import type { InputFile } from '../../../../shared/file-systems/partition-folders.js';
import { memoizeSuccess } from '../../../../shared/memoize-success.js';
import { findByName } from '../../../../shared/sql/files/names.js';
import type { FileSource, ScanColumn, TableFile } from '../../../../shared/sql/files/plans.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import type { Schema } from '../../../../shared/sql/values/type-names.js';
import { refuseBadRecordsInInput, type SkipOptions } from '../../../files/bad-record-files.js';
import { listForReading } from '../../../files/listings.js';
import { FileTable, type FileScan, type ScanRequest } from '../../query/file-table.js';
import type { TableDescription } from '../../query/table.js';
import type { FileContext } from './context.js';
import { listingOf, type Listing } from './partition-columns.js';
import { pruneFolders } from './prune-folders.js';
import { fieldsOfPartitionColumns, type TableFormat } from '../options/read-options.js';

export interface TableInput {
  format: TableFormat;
  paths: string | readonly string[];
  /** A stream has listed the files of its batch already, and the table reads only those. */
  listed?: InputFile[];
  /** These are the columns that the user gave, if any. */
  declared?: Field[];
  /** These are the only columns to keep, in order, if the user said so. */
  picked?: readonly string[];
  partitionColumns?: Schema;
  minPartitions?: number;
  allowMissingColumns?: boolean;
  /** It is set if bad records are skipped. */
  skip?: SkipOptions;
}

/** This is what is left of a table once a query's columns and filters are known. */
export interface PrunedTable {
  files: TableFile[];
  columns: ScanColumn[];
  /** These are all the table's columns, whether or not the query uses them. */
  allColumns: ScanColumn[];
  isEveryFile: boolean;
}

interface Contents {
  files: TableFile[];
  columns: ScanColumn[];
  estimatedRows: number;
  listed: InputListing;
}

/** A PathTable reads the files at some paths. They are listed once, when a query first needs them. */
export abstract class PathTable extends FileTable<FileSource> {
  readonly label: string;
  private readonly base = process.cwd();
  private readonly declaredPartitions: Field[];
  /** A failure is not kept, so that a query can be tried again once its files are there. */
  private readonly findOnce = memoizeSuccess(() => this.find());

  constructor(
    protected readonly context: FileContext,
    protected readonly input: TableInput,
  ) {
    super();
    this.label = `${input.format} ${[input.paths].flat().join(', ')}`;
    this.declaredPartitions = fieldsOfPartitionColumns(input.partitionColumns);
  }

  /** Gives the columns that the files hold, which are `input.declared` if there are such. */
  protected abstract describeFiles(files: TableFile[]): Promise<TableDescription>;

  protected abstract scanFiles(table: PrunedTable, request: ScanRequest): Promise<FileScan<FileSource>>;

  async describe(): Promise<TableDescription> {
    const { columns, estimatedRows } = await this.findOnce();
    return { fields: columns.map(({ name, type }) => ({ name, type })), estimatedRows };
  }

  async scan(request: ScanRequest): Promise<FileScan<FileSource>> {
    const { files: allFiles, columns: allColumns, listed } = await this.findOnce();
    const files = await pruneFolders(allFiles, allColumns, request.filters, this.context);
    const columns = allColumns.filter(({ name }) => request.columns.includes(name));
    const isEveryFile = files.length === allFiles.length;
    const scan = await this.scanFiles({ files, columns, allColumns, isEveryFile }, request);
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    return {
      ...scan,
      listing: listed,
      files: { total: allFiles.length, matching: files.length, bytes, rows: scan.rows },
    };
  }

  private async find(): Promise<Contents> {
    const { declared } = this.input;
    const listed = await this.list();
    await refuseBadRecordsInInput(listed, this.context.settings);
    const listing = listingOf(listed.files, [...(declared ?? []), ...this.declaredPartitions]);
    this.checkPartitionColumns(listing);
    const { fields, estimatedRows } = await this.describeFiles(listing.files);
    if (fields.length === 0) {
      const advice = 'To read it as a table with no rows, give a schema.';
      throw new BrazierError('NO_COLUMNS', `There is no data to take the columns from in ${this.label}. ${advice}`);
    }
    const columns = this.pick(joinColumns(fields, listing.partitionColumns, declared !== undefined));
    return { files: listing.files, columns, estimatedRows, listed };
  }

  private async list(): Promise<InputListing> {
    const paths = { list: this.input.paths, base: this.base, recursive: true };
    const files = this.input.listed ?? (await listForReading(this.context.rddEngine.driver, paths));
    return { paths, files, badRecordsFolder: this.input.skip?.badRecordsFolder };
  }

  private checkPartitionColumns({ files, partitionColumns }: Listing): void {
    const unknown = this.declaredPartitions.find(({ name }) => !findByName(partitionColumns, name));
    if (!unknown || files.length === 0) return;
    const problem = `partitionColumns names ${unknown.name}, but ${this.label} has no folder named ${unknown.name}=VALUE.`;
    throw new BrazierError('INVALID_OPTION', problem);
  }

  private pick(columns: ScanColumn[]): ScanColumn[] {
    const { picked, allowMissingColumns } = this.input;
    if (!picked) return columns;
    return [...new Set(picked)].map((name) => {
      const column = findByName(columns, name);
      if (column || allowMissingColumns) return column ?? { name, type: 'VARCHAR' };
      const names = columns.map((other) => other.name).join(', ');
      throw new BrazierError('BAD_FILE', `${this.label} has no column ${name}. It has ${names}.`);
    });
  }
}

/** As in Spark, partition columns come last. One that a schema names keeps its place there. */
function joinColumns(stored: Field[], partitionColumns: ScanColumn[], isDeclared: boolean): ScanColumn[] {
  const columns = stored.flatMap((field): ScanColumn[] => {
    const partition = findByName(partitionColumns, field.name);
    if (!partition) return [field];
    return isDeclared || partition.prefersFile ? [{ ...partition, ...field }] : [];
  });
  const added = partitionColumns.filter(({ name }) => !findByName(columns, name));
  return [...columns, ...added.map((column) => ({ ...column, prefersFile: false }))];
}
