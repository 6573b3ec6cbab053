import { BrazierError } from '../../../../shared/errors.js';
import { isS3 } from '../../../../shared/file-systems/paths.js';
import { MIB } from '../../../../shared/settings/units.js';
import { findByName } from '../../../../shared/sql/files/names.js';
import {
  mayBeStored,
  type FileSource,
  type ParquetPart,
  type ScanColumn,
  type TableFile,
} from '../../../../shared/sql/files/plans.js';
import type { FileScan, ScanRequest, SizedKeySpan } from '../../query/file-table.js';
import type { TableDescription } from '../../query/table.js';
import type { FileContext } from '../listing/context.js';
import { PathTable, type PrunedTable, type TableInput } from '../listing/path-table.js';
import { Footers, type Footer } from './footers.js';
import { KEY_TYPES, spanAt } from './key-statistics.js';
import { rowGroupFilterOf } from './row-group-filter.js';
import { checkSchemasFit, mergeSchemas, type Schemas } from './schema.js';
import { planParquetSplits, splitMakerFor, type ParquetFile } from './splits.js';

/** This guess stands in for the footers, where the columns are known without them. */
const BYTES_PER_VALUE = 4;
/** Each change of schema from one file to the next adds a branch to a task's SQL. */
const MAX_SCHEMA_CHANGES = 100;
/** A task verifies checksums on one core before it gives a row. Beyond these limits, several tasks share that work. */
const MAX_BYTES_TO_VERIFY = 128 * MIB;
const MAX_FILES_TO_VERIFY = 100;

export class ParquetTable extends PathTable {
  private readonly footers: Footers;

  constructor(
    context: FileContext,
    input: TableInput,
    private readonly mergesSchemas: boolean,
  ) {
    super(context, input);
    this.footers = new Footers(context);
  }

  protected async describeFiles(files: TableFile[]): Promise<TableDescription> {
    const { declared } = this.input;
    if (declared) {
      return { fields: declared, estimatedRows: Math.ceil(sizeOf(files) / (declared.length * BYTES_PER_VALUE)) };
    }
    const opened = this.mergesSchemas ? files : files.slice(0, 1);
    const footers = await this.footers.of(opened);
    const rows = footers.reduce((sum, footer) => sum + rowsOf(footer), 0);
    const estimatedRows = Math.round((rows * sizeOf(files)) / sizeOf(opened));
    return { fields: mergeSchemas(schemasOf(opened, footers)), estimatedRows };
  }

  protected async scanFiles(table: PrunedTable, request: ScanRequest): Promise<FileScan<FileSource>> {
    const { files, columns } = table;
    const footers = await this.footers.of(files);
    const schemaPaths = schemasOf(files, footers);
    const stored = columns.filter(mayBeStored);
    checkSchemasFit(schemaPaths, stored);
    if (table.isEveryFile) this.refuseAbsentColumns(columns, schemaPaths);

    const schemas = [...schemaPaths.keys()];
    const parquetFiles = files.map((file, index) => {
      const { schema, length, rowGroups, hasChecksums } = footers[index];
      const columnBytes = storedBytesOf(stored, footers[index]);
      const whole = { ...file, schemaIndex: schemas.indexOf(schema), footerBytes: length, columnBytes, hasChecksums };
      return { whole, rowGroups };
    });
    const wholeFiles = parquetFiles.map(({ whole }) => whole);
    const isRemote = files.some(({ path }) => isS3(path));
    const checksummed = wholeFiles.filter(({ hasChecksums }) => hasChecksums);
    const skipsRowGroups = isRemote || checksummed.length > 0;
    const rowGroupFilter = skipsRowGroups ? await rowGroupFilterOf(request.filters, stored, this.context) : undefined;
    const maxBytes = this.context.settings['spark.sql.files.maxPartitionBytes'];
    const { minPartitions = 1 } = this.input;
    const canMerge = minPartitions <= 1 && fitsOneQuery(wholeFiles);
    return {
      source: { format: 'parquet', columns, schemas, rowGroupFilter },
      splits: planParquetSplits(parquetFiles, { cores: request.cores, maxBytes, minPartitions }),
      wholeSplit: canMerge && !isRemote && isQuickToVerify(checksummed) ? wholeFiles : undefined,
      parquet: { canMerge },
      rowGroupsOf: (key) => (canMerge ? keyedRowGroupsOf(key, columns, parquetFiles, footers) : undefined),
      bytes: footers.reduce((sum, footer) => sum + bytesOf(columns, footer), 0),
      rows: footers.reduce((sum, footer) => sum + rowsOf(footer), 0),
    };
  }

  /** A column of the schema that no file has is more likely misspelt than empty. */
  private refuseAbsentColumns(columns: ScanColumn[], schemas: Schemas): void {
    if (this.input.allowMissingColumns || schemas.size === 0) return;
    const stored = [...schemas.keys()].flat();
    const absent = columns.find(({ name, folderIndex }) => folderIndex === undefined && !findByName(stored, name));
    if (!absent) return;
    const names = [...new Set(stored.map(({ name }) => name))].join(', ');
    const problem = `No file of ${this.label} has a column ${absent.name}. They have ${names}.`;
    throw new BrazierError('BAD_FILE', `${problem} To read it as null, set allowMissingColumns: true.`);
  }
}

function keyedRowGroupsOf(key: string, columns: ScanColumn[], files: ParquetFile[], footers: Footer[]) {
  const column = columns.find(({ name }) => name === key);
  if (!column || column.folderIndex !== undefined || !KEY_TYPES.includes(column.type)) return undefined;
  const spans: SizedKeySpan[] = [];
  for (const footer of footers.filter((each) => rowsOf(each) > 0)) {
    const statistics = findByName(footer.keyStatistics, key);
    // Names that differ only in case would leave it open which column the statistics are of.
    if (!statistics || statistics.name !== findByName(footer.schema, key)?.name) return undefined;
    const bytesPerRow = bytesOf(columns, footer) / rowsOf(footer);
    for (const [index, { rows }] of footer.rowGroups.entries()) {
      if (rows > 0) spans.push({ ...spanAt(statistics, index), bytes: rows * bytesPerRow });
    }
  }
  return { spans, splitOf: splitMakerFor(files) };
}

function isQuickToVerify(parts: ParquetPart[]): boolean {
  const bytes = parts.reduce((sum, { columnBytes }) => sum + columnBytes, 0);
  return parts.length <= MAX_FILES_TO_VERIFY && bytes <= MAX_BYTES_TO_VERIFY;
}

function fitsOneQuery(parts: ParquetPart[]): boolean {
  const changes = parts.filter(({ schemaIndex }, index) => schemaIndex !== parts[index - 1]?.schemaIndex);
  return parts.length > 0 && changes.length <= MAX_SCHEMA_CHANGES;
}

function schemasOf(files: TableFile[], footers: Footer[]): Schemas {
  const schemas: Schemas = new Map();
  for (const [index, { schema }] of footers.entries()) {
    if (!schemas.has(schema)) schemas.set(schema, files[index].path);
  }
  return schemas;
}

function sizeOf(files: TableFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

function rowsOf({ rowGroups }: Footer): number {
  return rowGroups.reduce((sum, { rows }) => sum + rows, 0);
}

function bytesOf(columns: ScanColumn[], footer: Footer): number {
  const sizes = columns.map(({ name }) => findByName(footer.columnSizes, name)?.bytes ?? rowsOf(footer) * 8);
  return sizes.reduce((sum, size) => sum + size, 0);
}

function storedBytesOf(columns: ScanColumn[], { columnSizes }: Footer): number {
  return columns.reduce((sum, { name }) => sum + (findByName(columnSizes, name)?.storedBytes ?? 0), 0);
}
