import type { SaveOptions } from '../../../shared/file-options/options.js';
import type { CsvSaveOptions } from '../../../shared/file-options/table-options.js';
import { resolvePath } from '../../../shared/file-systems/paths.js';
import { addsToFolder } from '../../commit/save.js';
import { recoverBeforeReading } from '../../files/listings.js';
import type { TableFormat } from '../files/options/read-options.js';
import { checkWriteOptions, type AnyWriteOptions, type ParquetWriteOptions } from '../files/options/write-options.js';
import { saveTable } from '../files/save-table.js';
import { checkPostgresWriteOptions, type PostgresWriteOptions } from '../postgres/options.js';
import { saveToPostgres } from '../postgres/save-to-postgres.js';
import { runQuery } from './actions.js';
import type { Plan } from './plan.js';

/** Saves a DataFrame as files, or in Postgres. Readers see all of a save or none of it. `df.write` gives it. */
export class DataFrameWriter {
  /** @internal */
  constructor(private readonly plan: Plan) {}

  /**
   * Writes Parquet, which keeps the columns' types. It is compressed with Snappy by default.
   * @example
   * await spark.range(3).write.parquet('ids');
   * await spark.range(2).write.parquet('ids', { mode: 'append' });
   * await spark.read.parquet('ids').count(); // => 5
   */
  parquet(path: string, options: ParquetWriteOptions = {}): Promise<void> {
    return this.save('parquet', path, options);
  }

  /**
   * Writes CSV, with a header in each file.
   * @example
   * await spark.sql(`SELECT 7 AS shop, 'Oslo' AS city`).write.csv('shops', { delimiter: ';' });
   * await sc.textFile('shops').collect(); // => ['shop;city', '7;Oslo']
   */
  csv(path: string, options: CsvSaveOptions = {}): Promise<void> {
    return this.save('csv', path, options);
  }

  /**
   * Writes JSON Lines. Integers and decimals keep all their digits.
   * @example
   * await spark.sql(`SELECT 7 AS shop, ['new'] AS tags`).write.json('shops');
   * await sc.textFile('shops').collect(); // => ['{"shop":7,"tags":["new"]}']
   */
  json(path: string, options: SaveOptions = {}): Promise<void> {
    return this.save('json', path, options);
  }

  /**
   * Writes a line for each row. The DataFrame must have one column of strings, apart from those of `partitionBy`.
   * @example
   * await spark.createDataFrame([{ line: 'the fire' }]).write.text('poem');
   * await sc.textFile('poem').collect(); // => ['the fire']
   */
  text(path: string, options: SaveOptions = {}): Promise<void> {
    return this.save('text', path, options);
  }

  /**
   * Writes to a table of Postgres in one transaction, and creates the table if it is missing. Columns match by name.
   * @example
   * const url = process.env.DATABASE_URL!;
   * const upsert = { url, table: 'shops', mode: 'upsert', key: 'shop' } as const;
   * await spark.createDataFrame([{ shop: 7, city: 'Oslo' }]).write.postgres(upsert);
   * await spark.createDataFrame([{ shop: 7, city: 'Bergen' }]).write.postgres(upsert);
   * await spark.read.postgres({ url, table: 'shops' }).collect(); // => [{ shop: 7, city: 'Bergen' }]
   */
  async postgres(options: PostgresWriteOptions): Promise<void> {
    checkPostgresWriteOptions(options);
    const plan = this.plan.next('write.postgres', (relation) => relation);
    const save = { options: structuredClone(options), call: plan.call };
    await runQuery(plan, (query) => saveToPostgres(plan.session.engine, query, save));
  }

  private async save(format: TableFormat, path: string, options: AnyWriteOptions): Promise<void> {
    checkWriteOptions(format, options);
    const plan = this.plan.next(`write.${format}`, (relation) => relation);
    const save = { format, path, options: structuredClone(options), call: plan.call };
    if (addsToFolder(options)) await recoverBeforeReading(plan.session.engine.rddEngine, resolvePath(path));
    await runQuery(plan, (query) => saveTable(plan.session.engine, query, save));
  }
}
