// What the operator keeps of one of its pods.
import { amountsOfPod, type Amounts } from '../admission/amounts.js';
import type { Pod } from '../kubernetes/objects.js';
import type { Application } from '../resources/application.js';
import { LABELS, type Role } from '../resources/names.js';

export interface Cause {
  reason: string;
  message: string;
}

export interface PodView {
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  application: string;
  applicationUid: string;
  role: Role;
  attempt: number;
  executorId: number;
  image?: string;
  finalizers: string[];
  node?: string;
  ip?: string;
  amounts: Amounts;
  /** When the grace period of its deletion ends. */
  deletedBy?: number;
  running: boolean;
  /** All its containers have ended, so it takes no room. */
  finished: boolean;
  /** It has been told to end its other containers. */
  stopping: boolean;
  /** How our container ended. `disrupted` is for what the cluster did to it. */
  outcome?: Cause & { succeeded: boolean; disrupted: boolean };
  /** Why it is not running. */
  problem?: Cause;
}

/** Of a cause in the status. */
export const MAX_MESSAGE_LENGTH = 1500;
/** The exit code after SIGKILL. */
const KILLED = 137;
const ORDINARY_WAITS = ['ContainerCreating', 'PodInitializing'];

export function viewOfPod(pod: Pod): PodView {
  const { name, namespace, uid, resourceVersion, labels = {}, finalizers = [], deletionTimestamp } = pod.metadata;
  const role = labels[LABELS.role] as Role;
  const problem = problemOf(pod);
  return {
    name,
    namespace,
    uid,
    resourceVersion,
    role,
    finalizers,
    problem,
    application: labels[LABELS.application],
    applicationUid: labels[LABELS.applicationUid],
    attempt: Number(labels[LABELS.attempt]),
    executorId: Number(labels[LABELS.executorId]),
    image: pod.spec.containers.find((container) => container.name === role)?.image,
    node: pod.spec.nodeName,
    ip: pod.status?.podIP,
    amounts: amountsOfPod(pod.spec),
    deletedBy: deletionTimestamp ? Date.parse(deletionTimestamp) : undefined,
    running: stateOf(pod, role)?.running !== undefined && problem?.reason !== 'NodeNotReady',
    finished: pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed',
    stopping: pod.spec.activeDeadlineSeconds === 1,
    outcome: outcomeOf(pod, role),
  };
}

/** Whether the pod is of the attempt that the application is in now. */
export function isCurrent(pod: PodView, { metadata, status }: Application): boolean {
  return pod.applicationUid === metadata.uid && status?.attempt !== undefined && pod.attempt === status.attempts;
}

function stateOf({ status }: Pod, role: Role) {
  return status?.containerStatuses?.find(({ name }) => name === role)?.state;
}

function conditionOf({ status }: Pod, type: string) {
  return status?.conditions?.find((condition) => condition.type === type);
}

/** A program may exit with 0 on SIGTERM, and has not finished for that. */
function wasInterrupted({ metadata, status }: Pod, finishedAt = ''): boolean {
  const deletionBegan =
    Date.parse(metadata.deletionTimestamp ?? '') - (metadata.deletionGracePeriodSeconds ?? 0) * 1000;
  return status?.reason === 'Evicted' || Date.parse(finishedAt) >= deletionBegan;
}

function outcomeOf(pod: Pod, role: Role): PodView['outcome'] {
  const ended = stateOf(pod, role)?.terminated;
  const { phase, reason, message = '', initContainerStatuses = [] } = pod.status ?? {};
  if (!ended && phase !== 'Failed') return undefined;
  if (ended?.exitCode === 0 && !wasInterrupted(pod, ended.finishedAt))
    return { succeeded: true, disrupted: false, reason: 'Completed', message: '' };
  const disrupted = conditionOf(pod, 'DisruptionTarget')?.status === 'True' && reason !== 'Evicted';
  const failure = (why: string, text: string) => ({
    succeeded: false,
    disrupted,
    reason: why,
    message: `The ${role} ${pod.metadata.name} ${text}`.trim().slice(0, MAX_MESSAGE_LENGTH),
  });
  const raiseMemory = `Raise spec.${role}.memoryOverhead, or spec.${role}.memory.`;
  if (ended?.reason === 'OOMKilled') return failure('OOMKilled', `passed its memory limit. ${raiseMemory}`);
  if (ended?.message?.includes('JavaScript heap out of memory')) {
    return failure('OutOfMemory', `ran out of heap. Raise spec.${role}.memory.`);
  }
  const init = initContainerStatuses.find(({ state }) => state?.terminated?.exitCode);
  if (!ended && init) return failure('InitContainerFailed', `did not start, as its container ${init.name} failed.`);
  if (reason || !ended) return failure(reason ?? 'PodFailed', `was ended by the cluster. ${message}`);
  // containerd does not always say that a kill was for memory.
  const isUnexplainedKill = ended.exitCode === KILLED && !disrupted && !pod.metadata.deletionTimestamp;
  const detail = isUnexplainedKill ? `It may have passed its memory limit. ${raiseMemory}` : (ended.message ?? '');
  return failure(
    role === 'driver' ? 'DriverFailed' : 'ExecutorFailed',
    `exited with code ${ended.exitCode}. ${detail}`,
  );
}

function problemOf(pod: Pod): Cause | undefined {
  const cause = (reason: string, message = '') => ({
    reason,
    message: `${pod.metadata.name}: ${message}`.slice(0, MAX_MESSAGE_LENGTH),
  });
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  for (const { state, image } of [...initContainerStatuses, ...containerStatuses]) {
    const { reason, message } = state?.waiting ?? {};
    // The kubelet alternates between two reasons for this, and each change would be a write.
    if (reason?.includes('Image'))
      return cause('BadImage', `The image ${image} cannot be pulled. Check its name and pull secrets.`);
    if (reason && !ORDINARY_WAITS.includes(reason)) return cause(reason, message);
  }
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') return cause('Unschedulable', scheduled.message);
  // Only the node controller, which speaks for a silent node, leaves these two apart.
  const isAbandoned =
    conditionOf(pod, 'Ready')?.status === 'False' && conditionOf(pod, 'ContainersReady')?.status === 'True';
  return isAbandoned && !pod.spec.readinessGates
    ? cause('NodeNotReady', `Its node ${pod.spec.nodeName} does not answer.`)
    : undefined;
}
