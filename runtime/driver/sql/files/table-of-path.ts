// A path in SQL text is a table. Its format and the types of its columns are found from the files themselves.
import { BrazierError } from '../../../shared/errors.js';
import { withoutCompressionExtension } from '../../../shared/formats/compression/compression.js';
import type { FileSource } from '../../../shared/sql/files/plans.js';
import { listForReading } from '../../files/listings.js';
import { FileTable, type FileScan, type ScanRequest } from '../query/file-table.js';
import type { Table, TableDescription } from '../query/table.js';
import type { FileContext } from './listing/context.js';
import type { AnyTableOptions, TableFormat } from './options/read-options.js';
import { tableOfFiles } from './table-of-files.js';

type Paths = string | readonly string[];

const FORMATS_BY_ENDING: [RegExp, TableFormat][] = [
  [/\.(?:parquet|parq|pq)$/i, 'parquet'],
  [/\.(?:csv|tsv|tab|psv)$/i, 'csv'],
  [/\.(?:json|jsonl|ndjson)$/i, 'json'],
  [/\.(?:txt|text|log)$/i, 'text'],
];

/** Without a format, the endings of the files' names tell it. CSV has its types inferred, unless the options differ. */
export function tableOfPath(
  context: FileContext,
  paths: Paths,
  format?: TableFormat,
  options: AnyTableOptions = {},
): Table {
  if (format === undefined) return new UnknownFormatTable(context, paths);
  return tableOfFiles(context, format, paths, format === 'csv' ? { inferSchema: true, ...options } : options);
}

class UnknownFormatTable extends FileTable<FileSource> {
  private readonly base = process.cwd();
  private table?: FileTable<FileSource>;

  constructor(
    private readonly context: FileContext,
    private readonly paths: Paths,
  ) {
    super();
  }

  get label(): string {
    return this.table?.label ?? [this.paths].flat().join(', ');
  }

  async describe(): Promise<TableDescription> {
    return (await this.resolve()).describe();
  }

  async scan(request: ScanRequest): Promise<FileScan<FileSource>> {
    return (await this.resolve()).scan(request);
  }

  private async resolve(): Promise<FileTable<FileSource>> {
    if (this.table) return this.table;
    const paths = { list: this.paths, base: this.base, recursive: true };
    const files = await listForReading(this.context.rddEngine.driver, paths);
    const formats = new Set(files.map(({ path }) => formatOf(path)));
    const [format] = formats;
    if (format === undefined || formats.size > 1) {
      const problem = files.length === 0 ? 'has no files' : 'has files whose endings do not tell one format';
      const advice = "Name the format, as in read_parquet('PATH'), read_csv('PATH') or read_json('PATH').";
      throw new BrazierError('BAD_FILE', `${this.label} ${problem}. ${advice}`);
    }
    this.table ??= tableOfPath(this.context, this.paths, format) as FileTable<FileSource>;
    return this.table;
  }
}

function formatOf(path: string): TableFormat | undefined {
  const unpacked = withoutCompressionExtension(path);
  return FORMATS_BY_ENDING.find(([ending]) => ending.test(unpacked))?.[1];
}
