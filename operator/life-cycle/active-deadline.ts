import type { Decision, PolicyInput } from './situation.js';
import { finish } from './transitions.js';

export function activeDeadline(input: PolicyInput): Decision | undefined {
  const { activeDeadlineSeconds } = input.spec;
  const { startedAt } = input.status;
  if (!activeDeadlineSeconds || !startedAt) return undefined;
  if (!input.clock.hasPassed(startedAt, activeDeadlineSeconds)) return undefined;
  const message = `It ran for longer than activeDeadlineSeconds (${activeDeadlineSeconds}).`;
  return finish(input, 'Failed', { reason: 'DeadlineExceeded', message });
}
