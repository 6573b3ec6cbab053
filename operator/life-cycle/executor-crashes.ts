import { executorLimits } from '../pods/sizes.js';
import { withLastCrash, type AttemptInput } from './attempt.js';
import type { Decision } from './situation.js';
import { failAttempt } from './transitions.js';

export function executorCrashLimit(input: AttemptInput): Decision | undefined {
  const { spec, attempt } = input;
  const limit = spec.executor.maxFailures ?? Math.max(5, 2 * executorLimits(spec).max);
  const crashes = attempt.executorFailures ?? 0;
  if (crashes < limit) return undefined;
  const message = withLastCrash(`${crashes} executors crashed.`, attempt);
  return failAttempt(input, { reason: 'ExecutorsFailed', message });
}
