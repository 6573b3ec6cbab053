import type { Decision, PolicyInput } from './situation.js';
import { endAttempt, requeue } from './transitions.js';

export function suspension(input: PolicyInput): Decision | undefined {
  if (!input.spec.suspend) return undefined;
  const cause = { reason: 'Suspended', message: 'It waits until spec.suspend is false.' };
  return endAttempt(input, { phase: 'Suspended', ...cause, startedAt: undefined, retryAt: undefined });
}

export function resumption(input: PolicyInput): Decision | undefined {
  if (input.status.phase !== 'Suspended') return undefined;
  return requeue(input, { reason: 'Resumed', message: 'It joins the queue again.' });
}
