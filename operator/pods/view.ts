// The operator caches this summary of each of its pods, and not the whole pod.
import { amountsOfPod, type Amounts } from '../capacity/amounts.js';
import { quotaTraitsOf, type QuotaTraits } from '../capacity/quota.js';
import type { Pod } from '../kubernetes/objects.js';
import type { BrazierApplication } from '../resources/application.js';
import { LABELS, type Role } from '../resources/names.js';
import { outcomeOf, type Outcome } from './outcome.js';
import { usesTls } from './release-check.js';
import { conditionOf, problemOf, stateOf, type Cause } from './status.js';

export interface PodView {
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  createdAt?: string;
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
  traits: QuotaTraits;
  /** This says when the grace period of its deletion ends. It is set only on a pod that is being deleted. */
  gracePeriodEndsAt?: number;
  running: boolean;
  /** All its containers have ended, so it takes no room. */
  finished: boolean;
  /** It has been told to end its other containers. */
  stopping: boolean;
  hasSidecars: boolean;
  /** This says whether its links use TLS. This is undefined until its release check has answered. */
  encrypted?: boolean;
  /** If the cluster is evicting or preempting the pod, this says why. */
  disruption?: string;
  /** This says how the driver's or executor's container ended. */
  outcome?: Outcome;
  /** This says why it is not running. */
  problem?: Cause;
}

export function viewOfPod(pod: Pod): PodView {
  const { name, namespace, uid, resourceVersion, labels = {}, finalizers = [], deletionTimestamp } = pod.metadata;
  const role = labels[LABELS.role] as Role;
  const problem = problemOf(pod);
  const disruption = conditionOf(pod, 'DisruptionTarget');
  return {
    name,
    namespace,
    uid,
    resourceVersion,
    role,
    finalizers,
    problem,
    createdAt: pod.metadata.creationTimestamp,
    application: labels[LABELS.application],
    applicationUid: labels[LABELS.applicationUid],
    attempt: Number(labels[LABELS.attempt]),
    executorId: Number(labels[LABELS.executorId]),
    image: pod.spec.containers.find((container) => container.name === role)?.image,
    node: pod.spec.nodeName,
    ip: pod.status?.podIP,
    amounts: amountsOfPod(pod.spec),
    traits: quotaTraitsOf(pod.spec),
    gracePeriodEndsAt: deletionTimestamp ? Date.parse(deletionTimestamp) : undefined,
    running: stateOf(pod, role)?.running !== undefined && problem?.reason !== 'NodeNotReady',
    finished: pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed',
    stopping: pod.spec.activeDeadlineSeconds === 1,
    hasSidecars: pod.spec.containers.length > 1,
    encrypted: usesTls(pod),
    disruption: disruption?.status === 'True' ? (disruption.message ?? '') : undefined,
    outcome: outcomeOf(pod, role),
  };
}

/** Tells whether the pod is of the attempt that the application is in now. */
export function isCurrent(pod: PodView, { metadata, status }: BrazierApplication): boolean {
  return pod.applicationUid === metadata.uid && status?.attempt !== undefined && pod.attempt === status.attempts;
}

/** Tells whether the pod failed by itself, rather than being deleted or disrupted. */
export function hasCrashed({ outcome, gracePeriodEndsAt }: PodView): boolean {
  return outcome !== undefined && !outcome.succeeded && !outcome.disrupted && !gracePeriodEndsAt;
}
