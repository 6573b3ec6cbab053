// Reads the parts of a pod's status.
import type { Pod } from '../kubernetes/objects.js';
import type { Role } from '../resources/names.js';

/** Longer messages are cut, to keep the status small. */
const MAX_MESSAGE_LENGTH = 1500;
const ORDINARY_WAITS = ['ContainerCreating', 'PodInitializing'];

/** This is a reason in a word, and a message for the user. */
export interface Cause {
  reason: string;
  message: string;
}

export function causeOf(reason: string, message: string): Cause {
  return { reason, message: message.trim().slice(0, MAX_MESSAGE_LENGTH) };
}

export function stateOf({ status }: Pod, role: Role) {
  return status?.containerStatuses?.find(({ name }) => name === role)?.state;
}

export function conditionOf({ status }: Pod, type: string) {
  return status?.conditions?.find((condition) => condition.type === type);
}

/** Says why the pod is not running, if something keeps it from that. */
export function problemOf(pod: Pod): Cause | undefined {
  const problem = (reason: string, message = '') => causeOf(reason, `${pod.metadata.name}: ${message}`);
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  for (const { state, image } of [...initContainerStatuses, ...containerStatuses]) {
    const { reason, message } = state?.waiting ?? {};
    // The kubelet alternates between two reasons for this, and each change would be a write.
    if (reason?.includes('Image')) {
      return problem('BadImage', `The image ${image} cannot be pulled. Check its name and pull secrets.`);
    }
    if (reason && !ORDINARY_WAITS.includes(reason)) return problem(reason, message);
  }
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') return problem('Unschedulable', scheduled.message);
  return isOnSilentNode(pod) ? problem('NodeNotReady', `Its node ${pod.spec.nodeName} does not answer.`) : undefined;
}

/** Without readiness gates, these conditions differ only when the node controller marks the pods of a silent node. */
function isOnSilentNode(pod: Pod): boolean {
  if (pod.spec.readinessGates) return false;
  return conditionOf(pod, 'Ready')?.status === 'False' && conditionOf(pod, 'ContainersReady')?.status === 'True';
}
