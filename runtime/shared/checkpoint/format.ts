// This file defines what a checkpoint stores. Users keep named ones across releases: docs/fault-tolerance.md describes
// the format.
import * as z from '../settings/zod.js';
import { BrazierError } from '../errors.js';

export const FORMAT_VERSION = 1;
export const FINGERPRINT_VERSION = 2;
export const MANIFEST_FILE = 'manifest.json';

const fingerprintSchema = z.object({
  /** A fingerprint of version 1 has no `version`, and none of the other optional fields. */
  version: z.int().optional(),
  plan: z.string(),
  code: z.string(),
  input: z.string(),
  options: z.string().optional(),
  environment: z.string().optional(),
});

const partitionerSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('hash') }),
  z.object({ kind: z.literal('range'), ascending: z.boolean(), bounds: z.base64() }),
]);

const manifestSchema = z.object({
  format: z.literal(FORMAT_VERSION),
  /** Starts the names of all other files, so that those of two computations never mix. */
  id: z.string(),
  createdAt: z.iso.datetime(),
  version: z.string().optional(),
  fingerprint: fingerprintSchema,
  determinism: z.enum(['determinate', 'unordered', 'indeterminate']),
  numPartitions: z.int().nonnegative(),
  partitioner: partitionerSchema.optional(),
  /** These are the bounds that sorts in the lineage sampled, by the fingerprint of what they sampled. */
  samples: z.record(z.string(), z.base64()),
});

/** Each chunk is a file of whole frames. */
const partSchema = z.object({ chunks: z.array(z.object({ file: z.string(), crc32: z.int() })) });

export type Fingerprint = z.infer<typeof fingerprintSchema>;
export type Manifest = z.infer<typeof manifestSchema>;
/** A part lists the chunks of one partition. The partition is committed once this is stored as its part file. */
export type Part = z.infer<typeof partSchema>;

export function partStem(id: string, partition: number): string {
  return `${id}-${String(partition).padStart(5, '0')}`;
}

export function partFile(id: string, partition: number): string {
  return `${partStem(id, partition)}.json`;
}

export function encodeJson(value: Manifest | Part): Uint8Array {
  return Buffer.from(JSON.stringify(value));
}

/**
 * Returns undefined if the manifest is damaged. A later release's manifest is refused, so that it is not taken for
 * damaged and replaced.
 */
export function parseManifest(bytes: Uint8Array, where: string): Manifest | undefined {
  const json = parseJson(bytes);
  const format = z.object({ format: z.int() }).safeParse(json).data?.format ?? FORMAT_VERSION;
  if (format > FORMAT_VERSION) {
    const problem = `The checkpoint ${where} has format ${format}, and this release reads up to ${FORMAT_VERSION}.`;
    throw new BrazierError('CHECKPOINT_TOO_NEW', `${problem} Upgrade Brazier, or delete the checkpoint.`);
  }
  const manifest = manifestSchema.safeParse(json).data;
  const version = manifest?.fingerprint.version ?? 1;
  if (version > FINGERPRINT_VERSION) {
    const problem = `The checkpoint ${where} has a fingerprint of version ${version}, which this release does not know.`;
    throw new BrazierError('CHECKPOINT_TOO_NEW', `${problem} Upgrade Brazier, or delete the checkpoint.`);
  }
  return manifest;
}

/** Returns undefined if the part file is damaged. */
export function parsePart(bytes: Uint8Array): Part | undefined {
  return partSchema.safeParse(parseJson(bytes)).data;
}

function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}
