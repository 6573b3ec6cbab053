// These are the options that `readStream` and `writeStream` have beside those of `read` and `write`.
import { checkOptions, invalidOption } from '../../../shared/file-options/options.js';
import { resolvePath } from '../../../shared/file-systems/paths.js';
import { parseMilliseconds } from '../../../shared/settings/units.js';
import * as z from '../../../shared/settings/zod.js';

export interface StreamReadOptions {
  /** A batch takes at most this many new files, the oldest first. By default it takes all. */
  maxFilesPerTrigger?: number;
  /** Lets a batch that runs again go on without a file that was deleted meanwhile. By default that is an error. */
  ignoreMissingFiles?: boolean;
}

export interface StreamWriteOptions {
  /** The query keeps its log in this folder, local or on S3. Each query needs one of its own. */
  checkpointLocation: string;
  /**
   * `'availableNow'` reads the files that are there at the start, and ends. `{ processingTime: '10s' }` starts a batch
   * that often, until it is stopped. The default is every second.
   */
  trigger?: 'availableNow' | { processingTime: string };
  /** The log and the Web UI call the query by this name. */
  queryName?: string;
}

/** These are the checked options of a query. */
export interface StreamSettings {
  /** The path is in the form that `resolvePath` gives. */
  location: string;
  /** It is missing for `availableNow`. */
  intervalMs?: number;
  name?: string;
}

export const streamReadShape = { maxFilesPerTrigger: z.int().min(1), ignoreMissingFiles: z.boolean() };

const triggerSchema = z.union(
  [z.literal('availableNow'), z.strictObject({ processingTime: z.string() })],
  "Expected 'availableNow', or an object such as { processingTime: '10s' }",
);
const streamWriteShape = {
  checkpointLocation: z.string().min(1),
  trigger: triggerSchema,
  queryName: z.string().min(1),
};

/** Node's timers cannot wait much longer. */
const MAX_INTERVAL_DAYS = 24;

/** Checks the options of a sink, and separates those of the query from the sink's own, which `sinkShape` describes. */
export function splitWriteOptions<Options extends StreamWriteOptions>(
  method: string,
  options: Options,
  sinkShape: Record<string, z.ZodType>,
): { settings: StreamSettings; sinkOptions: Omit<Options, keyof StreamWriteOptions> } {
  checkOptions(method, options ?? {}, { ...streamWriteShape, ...sinkShape });
  if (options?.checkpointLocation === undefined) {
    throw invalidOption(`${method} needs checkpointLocation: a folder in which it notes the files that it has read.`);
  }
  const {
    checkpointLocation,
    trigger = { processingTime: '1s' },
    queryName,
    ...sinkOptions
  } = structuredClone(options);
  const intervalMs = trigger === 'availableNow' ? undefined : intervalOf(method, trigger.processingTime);
  return { settings: { location: resolvePath(checkpointLocation), intervalMs, name: queryName }, sinkOptions };
}

function intervalOf(method: string, text: string): number {
  // Spark spells the unit out.
  const short = text.replace(/milliseconds?$/, 'ms').replace(/(second|minute|hour|day)s?$/, (unit) => unit[0]);
  const milliseconds = parseMilliseconds(short);
  if (milliseconds !== undefined && milliseconds <= MAX_INTERVAL_DAYS * 86_400_000) return milliseconds;
  const expected = `Expected a time of up to ${MAX_INTERVAL_DAYS} days, such as 500ms, 10s or 5m.`;
  throw invalidOption(`In ${method}, trigger.processingTime is ${text}. ${expected}`);
}
