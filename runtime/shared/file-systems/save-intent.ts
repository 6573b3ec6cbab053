// An intent is the record that a save writes before it publishes anything. It is a stored format, which docs/saving.md describes.
import { BrazierError } from '../errors.js';
import * as z from '../settings/zod.js';
import { concurrently } from './concurrently.js';
import type { FileSystem, StagedFile } from './file-system.js';
import { childOf, isS3, nameOf, parentOf, relativePath, segmentsOf } from './paths.js';
import { processIdentitySchema } from './process-identity.js';

export const SAVE_FORMAT = 1;
/** This folder holds the lock and the intent. It is there only while a save runs, or after one was cut short. */
export const CONTROL_FOLDER = '_brazier';
export const SUCCESS_FILE = '_SUCCESS';

const fileSchema = z.object({
  path: z.string(),
  size: z.int(),
  handle: z.string(),
  parts: z.array(z.string()).optional(),
  replaces: z.string().optional(),
});

const intentSchema = z.object({
  format: z.literal(SAVE_FORMAT),
  /** This is the generation of the save's lock. It orders the intents of a folder, and names their files. */
  generation: z.int(),
  saveId: z.string(),
  mode: z.enum(['error', 'overwrite', 'append', 'overwritePartitions']),
  writer: processIdentitySchema,
  /** Taking the save back puts `_SUCCESS` back only if the folder had one. */
  hadSuccessFile: z.boolean(),
  /** Publishing this staged `_SUCCESS` is the commit point. */
  successFile: fileSchema,
  files: z.array(fileSchema),
  /** These earlier files are removed once all of `files` are published. */
  removals: z.array(z.string()),
});

/** In memory its paths are whole. In the file they start below the folder, so that the folder can be moved. */
export type Intent = z.infer<typeof intentSchema>;

/** This says how far the commit of an intent has come. */
export interface Progress {
  published: StagedFile[];
  unpublished: StagedFile[];
  /** These are the intent's removals that still exist. */
  unremoved: string[];
  hasSuccessFile: boolean;
  isCommitted: boolean;
}

export function controlFolderOf(folder: string): string {
  return childOf(folder, CONTROL_FOLDER);
}

export function successFileOf(folder: string): string {
  return childOf(folder, SUCCESS_FILE);
}

export function intentPathOf(folder: string, generation: number): string {
  return childOf(controlFolderOf(folder), `intent-${generation}`);
}

/** Gives the folders whose saves may write into this one as a partition, the nearest first. */
export function enclosingTablesOf(folder: string): string[] {
  const isPartition = segmentsOf(folder).segments.length > 0 && nameOf(folder).includes('=');
  return isPartition ? [parentOf(folder), ...enclosingTablesOf(parentOf(folder))] : [];
}

export function encodeIntent(folder: string, intent: Intent): string {
  return JSON.stringify(withPaths(folder, intent, (path) => relativePath(folder, path)));
}

/** Reads a folder's intents, the newest first. There are two only while an overwrite redoes one that was lost. */
export async function readIntents(fileSystem: FileSystem, folder: string): Promise<Intent[]> {
  const entries = await fileSystem.list(controlFolderOf(folder));
  const intents: Intent[] = [];
  for (const { path } of entries.filter((entry) => /^intent-\d+$/.test(nameOf(entry.path)))) {
    const bytes = await fileSystem.readIfExists(path);
    if (bytes) intents.push(decodeIntent(folder, path, bytes));
  }
  return intents.sort((a, b) => b.generation - a.generation);
}

/** The progress is read from the folder itself, so a commit records nothing between its intent and its commit point. */
export async function progressOf(fileSystem: FileSystem, folder: string, intent: Intent): Promise<Progress> {
  const successFile = await fileSystem.statFile(successFileOf(folder));
  if (successFile?.saveId === intent.saveId) {
    return { published: intent.files, unpublished: [], unremoved: [], hasSuccessFile: true, isCommitted: true };
  }
  const isPublished = await concurrently(intent.files, (file) => fileSystem.stager.isPublished(file, intent.saveId));
  const published = intent.files.filter((_, index) => isPublished[index]);
  const unpublished = intent.files.filter((_, index) => !isPublished[index]);
  const existing = intent.removals.length > 0 ? await fileSystem.listAll(folder) : [];
  const existingPaths = new Set(existing.map(({ path }) => path));
  const unremoved = intent.removals.filter((path) => existingPaths.has(path));
  const hasSuccessFile = successFile !== undefined;
  const isCommitted = hasSuccessFile && unpublished.length === 0 && unremoved.length === 0;
  return { published, unpublished, unremoved, hasSuccessFile, isCommitted };
}

function decodeIntent(folder: string, path: string, bytes: Buffer): Intent {
  const json = parseJson(bytes);
  const format = z.object({ format: z.int() }).safeParse(json).data?.format ?? SAVE_FORMAT;
  if (format > SAVE_FORMAT) {
    const problem = `The unfinished save ${path} has format ${format}, and this release reads up to ${SAVE_FORMAT}.`;
    throw new BrazierError('SAVE_TOO_NEW', `${problem} Run brazier recover of a later release.`);
  }
  const intent = intentSchema.safeParse(json).data;
  if (!intent || intentPathOf(folder, intent.generation) !== path) throw damagedIntent(folder, path);
  return withPaths(folder, intent, (relative) => {
    // Recovery removes what an intent lists, so a damaged one must not reach outside the folder.
    const leavesFolder = !isS3(folder) && relative.split('/').some((name) => ['', '.', '..'].includes(name));
    if (leavesFolder) throw damagedIntent(folder, path);
    return childOf(folder, relative);
  });
}

function damagedIntent(folder: string, path: string): BrazierError {
  const problem = `A save to ${folder} is unfinished, and its record ${path} is damaged.`;
  return new BrazierError('UNFINISHED_SAVE', `${problem} Delete that file, and save again with mode 'overwrite'.`);
}

function withPaths(folder: string, intent: Intent, convert: (path: string) => string): Intent {
  const convertFile = ({ path, size, handle, parts, replaces }: StagedFile) => ({
    path: convert(path),
    size,
    handle: isS3(folder) ? handle : convert(handle),
    parts,
    replaces,
  });
  return {
    ...intent,
    successFile: convertFile(intent.successFile),
    files: intent.files.map(convertFile),
    removals: intent.removals.map(convert),
  };
}

/** Gives undefined for a missing or damaged file. */
export function parseJson(bytes: Uint8Array | undefined): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}
