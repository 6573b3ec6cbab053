import type { Cause } from '../pods/status.js';
import type { AttemptInput } from './attempt.js';

const SLOW_START_SECONDS = 30;

/** A pod whose volume cannot be mounted, as for a missing ConfigMap, has no reason in its status. Only its events say so. */
export function slowStart({ application, spec, attempt, driver, executors, clock }: AttemptInput): Cause | undefined {
  const waiting = [driver, ...executors.live].find((pod) => pod && !pod.running);
  if (!waiting?.createdAt || !attempt.stalledSince) return undefined;
  if (!clock.hasPassed(waiting.createdAt, SLOW_START_SECONDS)) return undefined;
  // A driver that runs has mounted the program, so its executors can too.
  const program =
    waiting === driver && spec.sourceConfigMap ? `, such as the ConfigMap ${spec.sourceConfigMap.name}` : '';
  const guess = `Its image may be slow to pull, or a volume may be missing${program}.`;
  const advice = `\`kubectl describe pod ${waiting.name} -n ${application.metadata.namespace}\` says which.`;
  return { reason: 'SlowStart', message: `${waiting.name} has not started. ${guess} ${advice}` };
}
