import { BrazierError } from '../../errors.js';

export interface Output {
  /** The bytes are the output's from now on. */
  write(content: Uint8Array | string): void;
}

/** Turns the records of one file into its bytes. */
export interface Encoder {
  /** There is at least one record. */
  write(records: unknown[]): void;
  /** About how many bytes of records it holds. */
  readonly held?: number;
  finish?(): void;
}

export function unwritable(message: string): BrazierError {
  return new BrazierError('BAD_RECORD', message);
}

/** Names a value's type, for an error. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const name = Array.isArray(value) ? 'array' : typeof value === 'object' ? value.constructor?.name : typeof value;
  const kind = name === undefined || name === 'Object' ? 'object' : name;
  return `${/^[aeio]/i.test(kind) ? 'an' : 'a'} ${kind}`;
}

/** An object whose content is its own properties. */
export function hasFields(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}
