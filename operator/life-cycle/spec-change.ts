import { createHash } from 'node:crypto';
import type { ApplicationSpec } from '../resources/application.js';
import type { Decision, PolicyInput } from './situation.js';
import { requeue } from './transitions.js';

/** An edit of the fields that shape pods starts a new attempt, which counts as no failure. */
export function specChange(input: PolicyInput): Decision | undefined {
  const { attempt } = input.status;
  if (!attempt || attempt.specHash === specHashOf(input.spec)) return undefined;
  return requeue(input, { reason: 'SpecChanged', message: 'Its spec was edited, so a new attempt follows.' });
}

/**
 * Hashes the spec's fields that shape pods. The hash is stored in the status, so a field that a later release adds
 * must count only where it is set, or an upgrade would restart every application.
 */
export function specHashOf(spec: ApplicationSpec): string {
  const { image, env, envFrom, serviceAccountName, sparkConf, driver, dynamicAllocation } = spec;
  const executor = { ...spec.executor, maxFailures: undefined };
  const parts = [image, env, envFrom, serviceAccountName, sparkConf, driver, executor, dynamicAllocation];
  return createHash('sha256').update(JSON.stringify(parts, withSortedKeys)).digest('hex').slice(0, 16);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
