import { z } from '../settings/zod.js';
import { callSite, type CallSite } from '../closure/call-site.js';
import { checkOptions, invalidOption, saveShape, type SaveOptions } from '../io/options.js';
import type { ParquetSaveOptions, StructType } from '../io/parquet/schema.js';
import { fileSystemFor, type StagedFile } from '../io/places/file-system.js';
import { resolvePath } from '../io/places/paths.js';
import type { FileRange, OutputFormat, WritePlan } from '../io/plans.js';
import { csvSaveShape, type CsvSaveOptions } from '../io/table-options.js';
import type { PlanNode } from '../plan/node.js';
import { Sampling } from './sampling.js';

const EXTENSIONS = { text: '', object: '', csv: '.csv', json: '.json', parquet: '.parquet' };
const CODECS = { snappy: 'SNAPPY', gzip: 'GZIP', none: 'UNCOMPRESSED' } as const;
const parquetShape = { ...saveShape, compression: z.enum(['snappy', 'gzip', 'none']), schema: z.looseObject({}) };

/** Each save writes a folder of part files, and then `_SUCCESS`. Until then, readers see what was there before. */
export class Saving<T> extends Sampling<T> {
  /** Writes a line for each record, and a file for each partition. */
  async saveAsTextFile(path: string, options: SaveOptions = {}): Promise<void> {
    checkOptions('saveAsTextFile', options, saveShape);
    await this.save('saveAsTextFile', path, options, callSite(), { format: 'text' });
  }

  /** Writes objects under a header, or arrays. */
  async saveAsCsvFile(path: string, options: CsvSaveOptions = {}): Promise<void> {
    checkOptions('saveAsCsvFile', options, csvSaveShape);
    const { columns, delimiter, header, escapeFormulas } = options;
    const format = { format: 'csv', columns, delimiter, header, escapeFormulas } as const;
    await this.save('saveAsCsvFile', path, options, callSite(), format);
  }

  /** Writes JSON Lines. A bigint is written with all its digits. */
  async saveAsJsonFile(path: string, options: SaveOptions = {}): Promise<void> {
    checkOptions('saveAsJsonFile', options, saveShape);
    await this.save('saveAsJsonFile', path, options, callSite(), { format: 'json' });
  }

  /** Writes records as they are, classes included, for `objectFile` in this release or a later one. */
  async saveAsObjectFile(path: string, options: SaveOptions = {}): Promise<void> {
    checkOptions('saveAsObjectFile', options, saveShape);
    await this.save('saveAsObjectFile', path, options, callSite(), { format: 'object' });
  }

  /** Without a `schema`, the records are computed once and kept on disk while one is inferred. */
  async saveAsParquetFile(path: string, options: ParquetSaveOptions = {}): Promise<void> {
    const action = 'saveAsParquetFile';
    const site = callSite();
    checkOptions(action, options, parquetShape);
    const { parseSchema } = await import('../io/parquet/schema.js');
    const format = { format: 'parquet', codec: CODECS[options.compression ?? 'snappy'] } as const;
    if (options.schema)
      return this.save(action, path, options, site, { ...format, schema: parseSchema(options.schema) });

    const { mergeSchemas } = await import('../io/parquet/infer.js');
    const kept: Saving<T> = this.derive<T>(action, site, () => ({ operation: { kind: 'concat' } }));
    const node = await kept.recipe.resolve();
    node.storageLevel = 'DISK_ONLY';
    try {
      await kept.save(action, path, options, site, format, async (partitionBy) => {
        const schemas = await kept.write<StructType>(action, { format: 'parquetSchema', partitionBy }, site);
        return { ...format, schema: mergeSchemas(schemas) };
      });
    } finally {
      this.recipe.engine.driver.backend.unpersist(node.id);
    }
  }

  /** `complete` gives what the format still lacks, once the folder is known to be fit. */
  private async save(
    action: string,
    path: string,
    options: SaveOptions<string>,
    site: CallSite,
    format: OutputFormat | { format: 'parquet' },
    complete = async (_partitionBy: string[]) => format as OutputFormat,
  ): Promise<void> {
    const { engine } = this.recipe;
    const { mode = 'error', compression } = options;
    const folder = resolvePath(path);
    const partitionBy = [...new Set([options.partitionBy ?? []].flat())];
    if (mode === 'overwritePartitions' && partitionBy.length === 0) {
      throw invalidOption(`In ${action}, mode 'overwritePartitions' needs partitionBy.`);
    }
    const gzip = compression === 'gzip' && format.format !== 'parquet';
    const { saveAndCommit } = await import('../io/output/commit.js');
    await saveAndCommit({
      fileSystem: await fileSystemFor(folder, engine.settings),
      folder,
      mode,
      extension: EXTENSIONS[format.format] + (gzip ? '.gz' : ''),
      inputs: filesReadBy(await this.recipe.resolve()),
      run: async (staging) => {
        const plan = { ...(await complete(partitionBy)), staging, gzip, partitionBy };
        return this.write<StagedFile>(action, plan, site);
      },
      warn: (message) => engine.driver.log.warn(message),
    });
  }

  private async write<Result>(action: string, write: WritePlan, site: CallSite): Promise<Result[]> {
    return (await this.run<Result>(action, { operation: { kind: 'write', write } }, site)).flat();
  }
}

function filesReadBy(last: PlanNode): string[] {
  const paths = new Set<string>();
  const nodes = new Set([last]);
  for (const { operation, splits, dependencies } of nodes) {
    if (operation.kind === 'scan') for (const range of (splits as FileRange[][]).flat()) paths.add(range.path);
    for (const { parent } of dependencies) nodes.add(parent);
  }
  return [...paths];
}
