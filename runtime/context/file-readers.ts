import { z } from '../settings/zod.js';
import { callSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import { compileDateFormat } from '../io/csv/dates.js';
import { encodingNamed } from '../io/input/encodings.js';
import { planSplits } from '../io/input/splits.js';
import {
  checkOptions,
  readShape,
  recordShape,
  textShape,
  type JsonReadOptions,
  type ParquetReadOptions,
  type ReadOptions,
  type RecordReadOptions,
  type TextReadOptions,
} from '../io/options.js';
import { listInputs } from '../io/places/list-inputs.js';
import type { ScanPlan } from '../io/plans.js';
import { csvReadShape, type CsvColumns, type CsvReadOptions, type CsvRow } from '../io/table-options.js';
import type { Engine } from '../rdd/engine.js';
import { RDD } from '../rdd/rdd.js';
import { Recipe } from '../rdd/recipe.js';
import { SkippedRecords } from './skipped-records.js';

const jsonShape = { ...recordShape, parse: z.custom((f) => typeof f === 'function', 'Expected a function') };
const parquetShape = { ...readShape, columns: z.array(z.string()), timestamps: z.enum(['date', 'bigint']) };

/**
 * The part of SparkContext that reads files. A path is a file, a folder or a glob, local or on S3, or several with
 * commas between them. It is listed at the first action. A number in the place of the options is `minPartitions`.
 */
export class FileReaders {
  #skipped?: SkippedRecords;

  /** @internal */
  protected constructor(/** @internal */ protected readonly engine: Engine) {}

  /** The lines of text files. Bytes that are not in the encoding become U+FFFD, with a warning. */
  textFile(path: string, options?: number | TextReadOptions): RDD<string> {
    const given = checked('textFile', options, textShape);
    return this.#scan('textFile', path, given, { format: 'text', encoding: encodingNamed(given.encoding) });
  }

  /** A pair of URL and content for each file. */
  wholeTextFiles(path: string, options?: number | TextReadOptions): RDD<[string, string]> {
    const given = checked('wholeTextFiles', options, textShape);
    return this.#scan('wholeTextFiles', path, given, { format: 'wholeText', encoding: encodingNamed(given.encoding) });
  }

  /** A pair of URL and bytes for each file. Nothing is unpacked. */
  binaryFiles(path: string, options?: number | ReadOptions): RDD<[string, Uint8Array]> {
    return this.#scan('binaryFiles', path, checked('binaryFiles', options, readShape), { format: 'binary' });
  }

  /** The records that `saveAsObjectFile` wrote. */
  objectFile<T = unknown>(path: string, options?: number | ReadOptions): RDD<T> {
    return this.#scan('objectFile', path, checked('objectFile', options, readShape), { format: 'object' });
  }

  /** The given columns of CSV files, converted. An empty cell is null. */
  csvFile<const Columns extends CsvColumns>(
    path: string,
    options: CsvReadOptions & { columns: Columns },
  ): RDD<CsvRow<Columns>>;
  /** The rows of CSV files, as strings keyed by the header. */
  csvFile(path: string, options?: number | (CsvReadOptions & { columns?: undefined })): RDD<Record<string, string>>;
  csvFile(path: string, options?: number | CsvReadOptions): RDD<unknown> {
    const given = checked('csvFile', options, csvReadShape);
    const { columns, delimiter, header, skipRows, decimal, dateFormat, multiLine } = given;
    if (dateFormat) compileDateFormat(dateFormat);
    const dialect = { columns: columns && { ...columns }, delimiter, header, skipRows, decimal, dateFormat, multiLine };
    return this.#scan('csvFile', path, given, { format: 'csv', encoding: encodingNamed(given.encoding), dialect });
  }

  /** The values of JSON Lines files, or the items of files that hold one array. An integer past 2^53 is a bigint. */
  jsonFile<T = unknown>(path: string, options?: number | JsonReadOptions<T>): RDD<T> {
    const given = checked('jsonFile', options, jsonShape);
    const parse = given.parse && capture(given.parse, callSite());
    return this.#scan('jsonFile', path, given, { format: 'json', encoding: encodingNamed(given.encoding), parse });
  }

  /** The rows of Parquet files. A 64-bit integer is a bigint, and a decimal is exact text. */
  parquetFile<T = Record<string, unknown>>(path: string, options?: number | ParquetReadOptions): RDD<T> {
    const given = checked('parquetFile', options, parquetShape);
    const { columns, timestamps = 'date' } = given;
    return this.#scan('parquetFile', path, given, { format: 'parquet', columns: columns && [...columns], timestamps });
  }

  #scan<T>(operator: string, list: string, options: RecordReadOptions, plan: ScanPlan): RDD<T> {
    const { engine } = this;
    const isTable = ['csv', 'json', 'parquet'].includes(plan.format);
    const paths = { list, base: process.cwd(), recursive: isTable };
    const { onBadRecord, maxBadRecords = Infinity, minPartitions } = options;
    const build = async () => {
      const fallback = isTable ? engine.defaultParallelism : Math.min(2, engine.defaultParallelism);
      const files = await listInputs(paths, engine.settings);
      const splits = planSplits(plan, files, Math.max(1, minPartitions ?? fallback), engine.settings);
      let scan = plan;
      if (onBadRecord === 'skip' && (plan.format === 'csv' || plan.format === 'json')) {
        this.#skipped ??= new SkippedRecords(engine.driver);
        const sourceId = this.#skipped.watch(`${operator}(${list})`, [plan, splits]);
        scan = { ...plan, skipping: { sourceId, max: maxBadRecords } };
      }
      return { operation: { kind: 'scan', scan } as const, splits };
    };
    return new RDD(new Recipe(engine, operator, [], build));
  }
}

function checked<Options extends ReadOptions>(
  method: string,
  given: number | Options | undefined,
  shape: Record<string, z.ZodType>,
): Options {
  const options = typeof given === 'number' ? { minPartitions: given } : (given ?? {});
  checkOptions(method, options, shape);
  return options as Options;
}
