import { BrazierError } from '../../errors.js';
import type { StagedFile } from '../../file-systems/file-system.js';

export interface Output {
  /** The bytes are the output's from now on. */
  write(content: Uint8Array | string): void;
}

/** Turns the records of one file into its bytes. */
export interface Encoder {
  /** There is at least one record. */
  write(records: unknown[]): void;
  /** It holds about this many bytes of records. */
  readonly held?: number;
  finish?(): void;
  /** Gives what the commit compares between files. It is called after `finish`. */
  describe?(): Pick<StagedFile, 'columnTypes' | 'csvColumns'>;
}

export interface PartitionWriter {
  write(records: unknown[]): void;
  /** Gives the records of the `write` node: what the driver needs to commit this attempt. */
  close(): unknown[];
}

export function unwritable(message: string): BrazierError {
  return new BrazierError('BAD_RECORD', message);
}

/** Names a value's type, for an error. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const kind = typeNameOf(value);
  return `${/^[aeio]/i.test(kind) ? 'an' : 'a'} ${kind}`;
}

function typeNameOf(value: NonNullable<unknown>): string {
  if (Array.isArray(value)) return 'array';
  if (typeof value !== 'object') return typeof value;
  const className: string | undefined = value.constructor?.name;
  return className === undefined || className === 'Object' ? 'object' : className;
}

/** Tells whether a value is an object whose content is its own properties. */
export function hasFields(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}
