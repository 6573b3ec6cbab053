import type { CsvColumns, CsvRow } from '../../../shared/file-options/table-options.js';
import type { Row } from '../../../shared/sql/schema/field.js';
import type { Schema } from '../../../shared/sql/values/type-names.js';
import type { RowOf } from '../columns/column-types.js';
import type {
  AnyTableOptions,
  CsvTableOptions,
  JsonTableOptions,
  ParquetTableOptions,
  TableFormat,
  TextTableOptions,
} from '../files/options/read-options.js';
import { tableOfFiles } from '../files/table-of-files.js';
import type { PostgresReadOptions } from '../postgres/options.js';
import { PostgresTable } from '../postgres/postgres-table.js';
import { DataFrame } from './data-frame.js';
import type { Simplify } from './row-types.js';
import type { SparkSession } from './spark-session.js';

/** A reader takes a file, a folder or a glob, local or on S3, or an array of them. */
type Paths = string | readonly string[];

/** These options tell the compiler the columns. */
export interface Typed<Columns, Partitions> {
  schema: Columns;
  partitionColumns?: Partitions;
}

export type TypedFrame<Columns, Partitions> = DataFrame<Simplify<RowOf<Columns> & RowOf<Partitions>>>;
export type NoColumns = Record<never, never>;

/** Makes DataFrames from files, which are listed when a query first needs them, and from Postgres. `spark.read` gives it. */
export class DataFrameReader {
  /** @internal */
  constructor(private readonly session: SparkSession) {}

  /**
   * Reads Parquet files. Columns that were added or widened from one file to the next are merged.
   * @example
   * await spark.createDataFrame([{ shop: 7, city: 'Oslo' }]).write.parquet('shops', { partitionBy: 'shop' });
   * await spark.read.parquet('shops').collect(); // => [{ city: 'Oslo', shop: 7 }]
   */
  parquet<const Columns extends Schema, const Partitions extends Schema = NoColumns>(
    path: Paths,
    options: ParquetTableOptions & Typed<Columns, Partitions>,
  ): TypedFrame<Columns, Partitions>;
  parquet<R = Row>(path: Paths, options?: ParquetTableOptions): DataFrame<R>;
  parquet(path: Paths, options?: ParquetTableOptions): unknown {
    return this.read('parquet', path, options);
  }

  /**
   * Reads CSV files, whose first line is a header. Without `schema` or `inferSchema`, every column is a string.
   * @example
   * import { writeFile } from 'node:fs/promises';
   * await writeFile('shops.csv', 'shop,code\n7,007\n');
   * await spark.read.csv('shops.csv', { inferSchema: true }).collect(); // => [{ shop: 7, code: '007' }]
   * await spark.read.csv('shops.csv', { schema: { shop: 'bigint' } }).collect(); // => [{ shop: 7n }]
   */
  csv<const Columns extends Schema, const Partitions extends Schema = NoColumns>(
    path: Paths,
    options: CsvTableOptions & Typed<Columns, Partitions>,
  ): TypedFrame<Columns, Partitions>;
  csv<const Columns extends CsvColumns>(
    path: Paths,
    options: CsvTableOptions & { columns: Columns },
  ): DataFrame<CsvRow<Columns>>;
  csv<R = Row>(path: Paths, options?: CsvTableOptions): DataFrame<R>;
  csv(path: Paths, options?: CsvTableOptions): unknown {
    return this.read('csv', path, options);
  }

  /**
   * Reads JSON Lines files, or files that hold one array of objects. Without `schema`, the types are inferred.
   * @example
   * import { writeFile } from 'node:fs/promises';
   * await writeFile('events.jsonl', '{"id": 1, "tags": ["new"]}\n{"id": 2}\n');
   * await spark.read.json('events.jsonl').collect(); // => [{ id: 1n, tags: ['new'] }, { id: 2n, tags: null }]
   */
  json<const Columns extends Schema, const Partitions extends Schema = NoColumns>(
    path: Paths,
    options: JsonTableOptions & Typed<Columns, Partitions>,
  ): TypedFrame<Columns, Partitions>;
  json<R = Row>(path: Paths, options?: JsonTableOptions): DataFrame<R>;
  json(path: Paths, options?: JsonTableOptions): unknown {
    return this.read('json', path, options);
  }

  /**
   * Reads each line of text files as a row, with one column named `value`.
   * @example
   * import { writeFile } from 'node:fs/promises';
   * await writeFile('poem.txt', 'the fire\nthe coal\n');
   * await spark.read.text('poem.txt').collect(); // => [{ value: 'the fire' }, { value: 'the coal' }]
   */
  text<R = { value: string } & Row>(path: Paths, options?: TextTableOptions): DataFrame<R> {
    return this.read('text', path, options);
  }

  /**
   * Reads a table, a view or a query of Postgres. Each action sees one snapshot of the database, and fetches only the
   * columns that it uses and the rows that meet its simple filters.
   * @example
   * const url = process.env.DATABASE_URL!;
   * await spark.range(100).write.postgres({ url, table: 'orders', mode: 'overwrite' });
   * const orders = spark.read.postgres({ url, table: 'orders', partitionColumn: 'id', numPartitions: 4 });
   * await orders.where('id >= 90').count(); // => 10
   */
  postgres<R = Row>(options: PostgresReadOptions): DataFrame<R> {
    return DataFrame.ofTable(this.session, new PostgresTable(this.session.engine, options), 'read.postgres');
  }

  private read<R>(format: TableFormat, path: Paths, options: AnyTableOptions = {}): DataFrame<R> {
    const table = tableOfFiles(this.session.engine, format, path, options);
    return DataFrame.ofTable(this.session, table, `read.${format}`);
  }
}
