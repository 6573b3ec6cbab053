// The files of a query's log are a stored format, which docs/streaming.md describes.
import { BrazierError } from '../../../shared/errors.js';
import { parseJson } from '../../../shared/file-systems/save-intent.js';
import * as z from '../../../shared/settings/zod.js';

const LOG_FORMAT = 1;
export const QUERY_FILE = 'query.json';

/** The path starts below the source's folder, so that the folder can be moved. */
export type LoggedFile = [path: string, size: number, version: string];

/** This has one list for each source, in the order of `sources` in the query's file. */
export type FilesBySource = LoggedFile[][];

export const querySchema = z.object({ id: z.uuid(), sources: z.array(z.string()), sink: z.string() });
export const filesSchema = z.object({ files: z.array(z.array(z.tuple([z.string(), z.int(), z.string()]))) });

export type QueryRecord = z.infer<typeof querySchema>;

/** A batch's file lists its input, its commit says that the sink has it, and a snapshot merges batches up to its own. */
export type EntryKind = 'batch' | 'commit' | 'snapshot';

export function entryName(kind: EntryKind, batchId: number): string {
  return `${kind}-${batchId}.json`;
}

/** Gives undefined for any other file. */
export function parseEntryName(name: string): { kind: EntryKind; batchId: number } | undefined {
  const [, kind, batchId] = /^(batch|commit|snapshot)-(0|[1-9]\d*)\.json$/.exec(name) ?? [];
  return kind === undefined ? undefined : { kind: kind as EntryKind, batchId: Number(batchId) };
}

export function encodeRecord(record: object): string {
  return JSON.stringify({ format: LOG_FORMAT, ...record });
}

/** Gives undefined if the file is missing or damaged. */
export function decodeRecord<T>(path: string, bytes: Buffer | undefined, schema: z.ZodType<T>): T | undefined {
  const json = parseJson(bytes);
  const format = z.object({ format: z.int() }).safeParse(json).data?.format;
  if (format === undefined) return undefined;
  if (format <= LOG_FORMAT) return schema.safeParse(json).data;
  const problem = `${path} has format ${format}, and this release reads up to ${LOG_FORMAT}.`;
  throw new BrazierError('STREAM_LOG_TOO_NEW', `${problem} Run the query with a later release.`);
}

export function damagedLog(path: string): BrazierError {
  const problem = `${path} is missing or damaged, so the query cannot tell which files it has read.`;
  const advice = 'Restore it, or start again with a new checkpointLocation and an empty output.';
  return new BrazierError('STREAM_LOG_DAMAGED', `${problem} ${advice}`);
}
