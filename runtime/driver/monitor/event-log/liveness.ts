import { isKnownDead } from '../../../shared/file-systems/process-identity.js';
import type { Outcome } from '../records/ending.js';
import type { ApplicationAttempt } from '../store/catalog.js';
import { HEARTBEAT_MS } from './format.js';

/** This allows for an upload that is late, and for clocks that differ a little. */
export const MAX_SILENCE_MS = 4 * HEARTBEAT_MS;

/** Gives the outcome that a log holds. For a log with no end, it judges whether the driver still runs. */
export function outcomeAt(now: number, { outcome, lastEvent, process }: ApplicationAttempt): Outcome {
  if (outcome !== 'RUNNING') return outcome;
  const isSilent = now - lastEvent > MAX_SILENCE_MS;
  // In release 0.1.0, a driver that failed or exited left the same log as one that was killed.
  if (!process) return isSilent ? 'UNKNOWN' : 'RUNNING';
  return isSilent || isKnownDead(process) ? 'LOST' : 'RUNNING';
}
