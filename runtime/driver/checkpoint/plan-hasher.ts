import { createHash, type Hash } from 'node:crypto';
import type { Captured } from '../../shared/closure/captured.js';
import { fingerprintOf } from '../../shared/closure/fingerprint.js';
import { outlineOf } from '../../shared/program/outline.js';
import { processReadsIn, type ProcessRead } from '../../shared/program/process-reads.js';

/** Version 1 of the fingerprint has the first three of these hashes, and they must stay as that computes them. */
const HASHES = ['plan', 'code', 'input', 'options'] as const;
export type Hashes = Record<(typeof HASHES)[number], string>;

/** The user chose the names in an object under such a field, and their order has a meaning. */
const ORDERED_FIELD = /(^columns|Columns|^schema)$/;
/** Version 1 had no such field, though a lineage that it stored may have one now. */
const FIELDS_ADDED_IN_VERSION_2 = new Set(['outerKeys']);

/** These fields make an operation faster, and change no result. */
const HINTS = new Set(['areKeysUnused']);

/**
 * This hashes the parts of one node. It takes any plain data, so a new operation is covered with no code here. An
 * operation must hold nothing that differs between runs, except call sites.
 */
export class PlanHasher {
  readonly reads = new Set<ProcessRead>();
  private readonly hashes = new Map(HASHES.map((name) => [name, createHash('sha256')]));

  addParent(parent: Hashes): void {
    for (const [name, hash] of this.hashes) hash.update(parent[name]);
  }

  /** Plain data goes into the named hash, and the functions within it into `code`. */
  add(name: keyof Hashes, value: unknown): void {
    this.addValue(this.hashes.get(name)!, value);
  }

  digest(): Hashes {
    return Object.fromEntries([...this.hashes].map(([name, hash]) => [name, hash.digest('hex')])) as Hashes;
  }

  private addValue(hash: Hash, value: unknown): void {
    if (typeof value !== 'object' || value === null) {
      hash.update(`${typeof value}:${JSON.stringify(String(value))}`);
    } else if (ArrayBuffer.isView(value)) {
      hash.update(`bytes:${value.byteLength}:`).update(value as Uint8Array);
    } else if (isCaptured(value)) {
      this.hashes.get('code')!.update(fingerprintOf(value));
      for (const read of processReadsOf(value)) this.reads.add(read);
    } else if (value instanceof Date) {
      this.addValue(hash, ['date', value.getTime()]);
    } else if (Symbol.iterator in value) {
      hash.update('[');
      for (const item of value as Iterable<unknown>) this.addValue(hash, item);
      hash.update(']');
    } else {
      this.addFields(hash, value as Record<string, unknown>);
    }
  }

  /** Fields go in by name, so that it does not matter in which order Brazier's own code has set them. */
  private addFields(hash: Hash, object: Record<string, unknown>): void {
    hash.update('[');
    for (const name of Object.keys(object).sort()) {
      const field = object[name];
      if (field === undefined || HINTS.has(name) || (name === 'site' && isCallSite(field))) continue;
      if (ORDERED_FIELD.test(name) && !Array.isArray(field)) this.add('options', Object.keys(field ?? {}));
      if (FIELDS_ADDED_IN_VERSION_2.has(name)) this.add('options', [name, field]);
      else this.addValue(hash, [name, field]);
    }
    hash.update(']');
  }
}

/** Lists what a captured value's functions read of the process, and what the modules that it loads do. */
export function processReadsOf({ reads = [], modules = [] }: Captured): ProcessRead[] {
  const scripts = modules.flatMap(({ files }) => files).filter((file) => /\.[cm]?[jt]sx?$/.test(file));
  return [...reads, ...scripts.flatMap((file) => processReadsIn(outlineOf(file).code))];
}

function isCaptured(value: object): value is Captured {
  return 'codeId' in value && 'bytes' in value && ArrayBuffer.isView(value.bytes);
}

function isCallSite(value: unknown): boolean {
  return typeof (value as { line?: unknown } | null)?.line === 'number';
}
