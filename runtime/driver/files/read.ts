import { callSite } from '../../shared/closure/call-site.js';
import { capture } from '../../shared/closure/capture.js';
import { encodingNamed } from '../../shared/file-options/encoding-names.js';
import {
  checkOptions,
  invalidOption,
  jsonShape,
  lineShape,
  parquetReadShape,
  readShape,
  textShape,
  type JsonReadOptions,
  type LineReadOptions,
  type ParquetReadOptions,
  type Paths,
  type ReadOptions,
  type RecordReadOptions,
  type TextReadOptions,
} from '../../shared/file-options/options.js';
import type { ScanPlan } from '../../shared/file-options/plans.js';
import { csvScan, jsonScan, parquetScan, textScan } from '../../shared/file-options/scan-plans.js';
import { csvReadShape, type CsvReadOptions } from '../../shared/file-options/table-options.js';
import { folderColumnsOf, type InputFile } from '../../shared/file-systems/partition-folders.js';
import { compileDateFormat } from '../../shared/formats/cells/dates.js';
import { planSplits } from '../../shared/formats/input/splits.js';
import type * as z from '../../shared/settings/zod.js';
import type { Engine } from '../engine/engine.js';
import { locate } from '../engine/locate-error.js';
import { Recipe } from '../engine/recipe.js';
import { refuseBadRecordsInInput, skipOptionsOf } from './bad-record-files.js';
import { listForReading } from './listings.js';
import { SkippedRecords } from './skipped-records.js';

/** These make the recipes of one SparkContext's file sources. A path is listed at the first action. */
export class FileReaders {
  constructor(private readonly engine: Engine) {}

  textFile(path: Paths, options?: number | LineReadOptions): Recipe {
    const given = checked('textFile', options, lineShape);
    return this.scan('textFile', path, given, textScan(given));
  }

  wholeTextFiles(path: Paths, options?: number | TextReadOptions): Recipe {
    const given = checked('wholeTextFiles', options, textShape);
    return this.scan('wholeTextFiles', path, given, { format: 'wholeText', encoding: encodingNamed(given.encoding) });
  }

  binaryFiles(path: Paths, options?: number | ReadOptions): Recipe {
    return this.scan('binaryFiles', path, checked('binaryFiles', options, readShape), { format: 'binary' });
  }

  objectFile(path: Paths, options?: number | ReadOptions): Recipe {
    return this.scan('objectFile', path, checked('objectFile', options, readShape), { format: 'object' });
  }

  csvFile(path: Paths, options?: number | CsvReadOptions): Recipe {
    const given = checked('csvFile', options, csvReadShape);
    if (given.dateFormat) compileDateFormat(given.dateFormat);
    return this.scan('csvFile', path, given, csvScan(given));
  }

  jsonFile<T>(path: Paths, options?: number | JsonReadOptions<T>): Recipe {
    const given = checked('jsonFile', options, jsonShape);
    const parse = given.parse && capture(given.parse, callSite());
    return this.scan('jsonFile', path, given, { ...jsonScan(given), parse });
  }

  parquetFile(path: Paths, options?: number | ParquetReadOptions): Recipe {
    const given = checked('parquetFile', options, parquetReadShape);
    return this.scan('parquetFile', path, given, parquetScan(given));
  }

  private scan(operator: string, path: Paths, options: RecordReadOptions, plan: ScanPlan): Recipe {
    const { engine } = this;
    const isTable = ['csv', 'json', 'parquet'].includes(plan.format);
    const paths = { list: Array.isArray(path) ? [...path] : path, base: process.cwd(), recursive: isTable };
    const { minPartitions } = options;
    const skip = skipOptionsOf(options);
    const planScan = async (recipe: Recipe, signal: AbortSignal) => {
      const listed = await listForReading(engine.driver, paths, signal);
      const listing = { paths, files: listed, badRecordsFolder: skip?.badRecordsFolder };
      await refuseBadRecordsInInput(listing, engine.settings);
      recipe.listings = listing;
      const files = isTable ? listed : listed.map(({ path, size, version }) => ({ path, size, version }));
      if ('partitionColumns' in plan) checkPartitionColumns(Object.keys(plan.partitionColumns ?? {}), files);
      const fallback = isTable ? engine.defaultParallelism : Math.min(2, engine.defaultParallelism);
      const splits = planSplits(plan, files, Math.max(1, minPartitions ?? fallback), engine.settings);
      let scan = plan;
      if (plan.format === 'parquet' && files.length > 1) {
        const { withCommonTypes } = await import('../../shared/formats/parquet/common-types.js');
        scan = await withCommonTypes(plan, files, engine.settings);
      }
      if (skip && (plan.format === 'csv' || plan.format === 'json')) {
        const skipping = SkippedRecords.of(engine.driver).watch(`${operator}(${paths.list})`, [plan, splits], skip);
        scan = { ...plan, skipping };
      }
      return { operation: { kind: 'scan', scan } as const, splits };
    };
    return new Recipe(engine, operator, [], (_parents, recipe, { signal }) =>
      planScan(recipe, signal).catch((error: unknown) => {
        throw locate(error, recipe);
      }),
    );
  }
}

/** A mistyped name would otherwise give a column of nulls. */
function checkPartitionColumns(names: string[], files: InputFile[]): void {
  const unknown = names.find((name) => !files.some(({ path }) => folderColumnsOf(path).has(name)));
  if (unknown === undefined || files.length === 0) return;
  throw invalidOption(`partitionColumns has ${unknown}, but no file is in a folder ${unknown}=VALUE.`);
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
