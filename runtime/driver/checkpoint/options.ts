import { checkOptions, invalidArgument } from '../arguments.js';

export interface CheckpointOptions {
  /** A name makes the checkpoint outlive the driver, so that a program which is started again can skip the work. */
  name?: string;
  /** The checkpoint is reused for as long as its version is the same, whatever else has changed. */
  version?: string | number;
}

export interface NameAndVersion {
  name: string;
  version?: string;
}

const MAX_NAME_LENGTH = 80;

/** Checks the user's options. The result is undefined for a checkpoint without a name. */
export function nameAndVersionIn(options: CheckpointOptions): NameAndVersion | undefined {
  checkOptions('checkpoint', options, ['name', 'version']);
  const { name, version } = options;
  if (Object.keys(options).length === 0) return undefined;
  if (typeof name !== 'string' || name === '' || Buffer.byteLength(name) > MAX_NAME_LENGTH) {
    throw invalidArgument(`A checkpoint's name must be text of 1 to ${MAX_NAME_LENGTH} bytes.`);
  }
  if (version !== undefined && typeof version !== 'string' && !Number.isFinite(version)) {
    throw invalidArgument("A checkpoint's version must be text or a number.");
  }
  return { name, version: version?.toString() };
}
