// Says which process wrote a lock or an intent, so that others need not wait for one that is known to be dead.
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { hasCode } from '../errors.js';
import * as z from '../settings/zod.js';

export const processIdentitySchema = z.object({
  host: z.string(),
  pid: z.int().positive(),
  /** Process ids compare only within one boot of one kernel, and one container. */
  pidNamespace: z.string(),
});

export type ProcessIdentity = z.infer<typeof processIdentitySchema>;

export function thisProcess(): ProcessIdentity {
  return { host: hostname(), pid: process.pid, pidNamespace: pidNamespace() };
}

/** A process on another machine, or in another container, is never known to be dead. */
export function isKnownDead(other: ProcessIdentity): boolean {
  const own = thisProcess();
  if (other.host !== own.host || other.pidNamespace !== own.pidNamespace) return false;
  try {
    // Signal 0 only asks whether the process exists.
    process.kill(other.pid, 0);
    return false;
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

export function describeProcess({ host, pid }: ProcessIdentity): string {
  return `process ${pid} on ${host}`;
}

function pidNamespace(): string {
  try {
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return process.platform;
  }
}
