import type { CsvColumns, CsvRow } from '../../../shared/file-options/table-options.js';
import type { Row } from '../../../shared/sql/schema/field.js';
import type { Schema } from '../../../shared/sql/values/type-names.js';
import type {
  AnyTableOptions,
  CsvTableOptions,
  JsonTableOptions,
  ParquetTableOptions,
  TableFormat,
  TextTableOptions,
} from '../files/options/read-options.js';
import type { StreamReadOptions } from '../streaming/options.js';
import { StreamTable } from '../streaming/stream-table.js';
import { DataFrame } from './data-frame.js';
import type { NoColumns, Typed, TypedFrame } from './reader.js';
import type { SparkSession } from './spark-session.js';

/** A stream needs a schema, since its files are yet to come. */
interface WithSchema extends StreamReadOptions {
  schema: Schema | string;
}

/**
 * Makes DataFrames of the files that arrive in a folder or match a glob, local or on S3. Each method takes the options
 * that it has in `spark.read`. `spark.readStream` gives it.
 */
export class DataStreamReader {
  /** @internal */
  constructor(private readonly session: SparkSession) {}

  /**
   * Reads new Parquet files.
   * @example
   * await spark.readStream.parquet('in', { schema: { id: 'bigint' } }).columns(); // => ['id']
   */
  parquet<const Columns extends Schema, const Partitions extends Schema = NoColumns>(
    path: string,
    options: ParquetTableOptions & StreamReadOptions & Typed<Columns, Partitions>,
  ): TypedFrame<Columns, Partitions>;
  parquet<R = Row>(path: string, options: ParquetTableOptions & WithSchema): DataFrame<R>;
  parquet(path: string, options: ParquetTableOptions): unknown {
    return this.read('parquet', path, options);
  }

  /**
   * Reads new CSV files, whose first line is a header.
   * @example
   * await spark.readStream.csv('in', { schema: 'shop int, city string' }).columns(); // => ['shop', 'city']
   */
  csv<const Columns extends Schema, const Partitions extends Schema = NoColumns>(
    path: string,
    options: CsvTableOptions & StreamReadOptions & Typed<Columns, Partitions>,
  ): TypedFrame<Columns, Partitions>;
  csv<const Columns extends CsvColumns>(
    path: string,
    options: CsvTableOptions & StreamReadOptions & { columns: Columns },
  ): DataFrame<CsvRow<Columns>>;
  csv<R = Row>(path: string, options: CsvTableOptions & WithSchema): DataFrame<R>;
  csv(path: string, options: CsvTableOptions): unknown {
    return this.read('csv', path, options);
  }

  /**
   * Reads new JSON Lines files, or files that hold one array of objects.
   * @example
   * const events = spark.readStream.json('in', { schema: { id: 'int' }, partitionColumns: { day: 'date' } });
   * await events.columns(); // => ['id', 'day']
   */
  json<const Columns extends Schema, const Partitions extends Schema = NoColumns>(
    path: string,
    options: JsonTableOptions & StreamReadOptions & Typed<Columns, Partitions>,
  ): TypedFrame<Columns, Partitions>;
  json<R = Row>(path: string, options: JsonTableOptions & WithSchema): DataFrame<R>;
  json(path: string, options: JsonTableOptions): unknown {
    return this.read('json', path, options);
  }

  /**
   * Reads each line of new text files as a row, with one column named `value`.
   * @example
   * await spark.readStream.text('in', { maxFilesPerTrigger: 100 }).columns(); // => ['value']
   */
  text<R = { value: string } & Row>(path: string, options?: TextTableOptions & StreamReadOptions): DataFrame<R> {
    return this.read('text', path, options);
  }

  private read<R>(format: TableFormat, path: string, options: AnyTableOptions = {}): DataFrame<R> {
    const table = new StreamTable(this.session.engine, format, path, options);
    return DataFrame.ofTable(this.session, table, `readStream.${format}`);
  }
}
