import * as z from '../../shared/settings/zod.js';
import { callSite, type CallSite } from '../../shared/closure/call-site.js';
import { BrazierError } from '../../shared/errors.js';
import { checkOptions, invalidOption, saveShape, type SaveOptions } from '../../shared/file-options/options.js';
import type { ParquetSaveOptions, StructType } from '../../shared/file-options/parquet-schema.js';
import type { StagedFile } from '../../shared/file-systems/file-system.js';
import { resolvePath } from '../../shared/file-systems/paths.js';
import type { FileRange, OutputFormat, WritePlan } from '../../shared/file-options/plans.js';
import { csvSaveShape, type CsvSaveOptions } from '../../shared/file-options/table-options.js';
import type { FragmentOperation, FragmentSplit } from '../../shared/sql/fragments/fragment.js';
import type { PlanNode } from '../../shared/plan/node.js';
import type { SaveRequest } from '../commit/save.js';
import type { Call, Engine } from '../engine/engine.js';
import { listingsIn } from '../engine/listing-tree.js';
import { locate } from '../engine/locate-error.js';
import type { Recipe } from '../engine/recipe.js';
import { runAction } from '../engine/run-action.js';
import type { LockHost } from '../locks/lock.js';
import { withOneColumnOrder } from './csv-column-order.js';

const EXTENSIONS = { text: '', object: '', csv: '.csv', json: '.json', parquet: '.parquet' };
const CODECS = { snappy: 'SNAPPY', gzip: 'GZIP', none: 'UNCOMPRESSED' } as const;
const parquetShape = { ...saveShape, compression: z.enum(['snappy', 'gzip', 'none']), schema: z.looseObject({}) };

/** This describes one call of a `saveAs` method. */
interface SaveCall {
  action: string;
  site: CallSite;
  path: string;
  options: SaveOptions<string>;
  format: OutputFormat['format'];
}

/** A format's function runs the jobs that stage its files. It is called once the folder is known to be fit. */
type StageFiles = (write: (format: OutputFormat) => Promise<StagedFile[]>) => Promise<StagedFile[]>;

export function saveAsTextFile(recipe: Recipe, path: string, options: SaveOptions): Promise<void> {
  return savePlain(recipe, 'saveAsTextFile', 'text', path, options);
}

export function saveAsJsonFile(recipe: Recipe, path: string, options: SaveOptions): Promise<void> {
  return savePlain(recipe, 'saveAsJsonFile', 'json', path, options);
}

export function saveAsObjectFile(recipe: Recipe, path: string, options: SaveOptions): Promise<void> {
  return savePlain(recipe, 'saveAsObjectFile', 'object', path, options);
}

export async function saveAsCsvFile(recipe: Recipe, path: string, options: CsvSaveOptions): Promise<void> {
  const call: SaveCall = { action: 'saveAsCsvFile', site: callSite(), path, options, format: 'csv' };
  checkOptions(call.action, options, csvSaveShape);
  const { columns, delimiter, header, escapeFormulas } = options;
  const format = { format: 'csv', columns, delimiter, header, escapeFormulas } as const;
  await save(recipe, call, (write) =>
    withOneColumnOrder(header !== false, recipe.engine.driver.log, (columnOrder) => write({ ...format, columnOrder })),
  );
}

export async function saveAsParquetFile(recipe: Recipe, path: string, options: ParquetSaveOptions): Promise<void> {
  const call: SaveCall = { action: 'saveAsParquetFile', site: callSite(), path, options, format: 'parquet' };
  checkOptions(call.action, options, parquetShape);
  const { parseSchema } = await import('../../shared/file-options/parquet-schema.js');
  const format = { format: 'parquet', codec: CODECS[options.compression ?? 'snappy'] } as const;
  if (options.schema) {
    const schema = parseSchema(options.schema);
    return save(recipe, call, (write) => write({ ...format, schema }));
  }

  const { mergeSchemas } = await import('../../shared/formats/parquet/infer.js');
  const kept = recipe.derive(call.action, call.site, () => ({ operation: { kind: 'concat' } }));
  await save(kept, call, async (write) => {
    const node = await kept.resolve();
    node.storageLevel = 'DISK_ONLY';
    try {
      const plan: WritePlan = { format: 'parquetSchema', partitionBy: partitionKeysIn(options) };
      const schemas = await runWrite<StructType>(kept, call, plan);
      return await write({ ...format, schema: mergeSchemas(schemas) });
    } finally {
      recipe.engine.driver.backend.unpersist(node.id);
    }
  });
}

async function savePlain(
  recipe: Recipe,
  action: string,
  format: 'text' | 'json' | 'object',
  path: string,
  options: SaveOptions,
): Promise<void> {
  checkOptions(action, options, saveShape);
  await save(recipe, { action, site: callSite(), path, options, format }, (write) => write({ format }));
}

async function save(recipe: Recipe, call: SaveCall, stageFiles: StageFiles): Promise<void> {
  const { mode = 'error', compression, commitId } = call.options;
  const partitionBy = partitionKeysIn(call.options);
  if (mode === 'overwritePartitions' && partitionBy.length === 0) {
    throw invalidOption(`In ${call.action}, mode 'overwritePartitions' needs partitionBy.`);
  }
  const gzip = compression === 'gzip' && call.format !== 'parquet';
  const action = { operator: call.action, site: call.site };
  const saving = saveAsAction(recipe.engine, action, {
    folder: resolvePath(call.path),
    mode,
    partitionBy,
    commitId,
    extension: EXTENSIONS[call.format] + (gzip ? '.gz' : ''),
    inputs: async () => filesReadBy(await recipe.resolve()),
    listings: () => listingsIn(recipe.listings),
    run: (staging) => stageFiles((format) => runWrite(recipe, call, { ...format, staging, gzip, partitionBy })),
  });
  await saving.catch((error: unknown) => {
    recipe.engine.scopes.reportFailure(action, error);
    throw error;
  });
}

/** Runs a save as an action of a context, so that cancelling its jobs also ends its wait for the folder's lock. */
export async function saveAsAction(
  engine: Engine,
  call: Call,
  request: Omit<SaveRequest, keyof LockHost>,
): Promise<void> {
  const { application, log, stopSignal } = engine.driver;
  let isCommitted = false;
  try {
    await engine.scopes.perform(async ({ signal }) => {
      const { saveAndCommit } = await import('../commit/commit.js');
      await saveAndCommit({ ...request, application, log, signals: [signal, stopSignal] });
      isCommitted = true;
    });
  } catch (error) {
    // A cancellation that comes too late must not make a committed save look failed, or a rerun would double it.
    if (isCommitted) return;
    // The error of a failed job names its line already.
    const isAboutFolder = error instanceof BrazierError && error.code.startsWith('OUTPUT_');
    throw isAboutFolder ? locate(error, call) : error;
  }
}

function partitionKeysIn({ partitionBy = [] }: SaveOptions<string>): string[] {
  return [...new Set([partitionBy].flat())];
}

async function runWrite<Result>(recipe: Recipe, { action, site }: SaveCall, write: WritePlan): Promise<Result[]> {
  const results = await runAction<Result>(recipe, {
    name: action,
    site,
    last: { operation: { kind: 'write', write } },
  });
  return results.flat();
}

export function filesReadBy(last: PlanNode): string[] {
  const paths = new Set<string>();
  const nodes = new Set([last]);
  for (const { operation, splits, dependencies } of nodes) {
    if (operation.kind === 'scan') for (const range of (splits as FileRange[][]).flat()) paths.add(range.path);
    if (operation.kind === 'sql') for (const path of filesReadByQuery(operation, splits!)) paths.add(path);
    for (const { parent } of dependencies) nodes.add(parent);
  }
  return [...paths];
}

function filesReadByQuery({ inputs }: FragmentOperation, splits: unknown[]): string[] {
  const parts = (splits as FragmentSplit[]).flatMap((split) => split.parts);
  const files = parts.flatMap(([name, part]) => (inputs[name].kind === 'files' ? (part as { path: string }[]) : []));
  return files.map(({ path }) => path);
}
