// Explains how a driver or an executor ended.
import type { Pod } from '../kubernetes/objects.js';
import type { Role } from '../resources/names.js';
import { withoutRoutineRecords } from './log-tail.js';
import { RELEASE_CHECK, usesTls } from './release-check.js';
import { causeOf, conditionOf, stateOf, type Cause } from './status.js';

const SIGKILL_EXIT_CODE = 137;

export interface Outcome extends Cause {
  succeeded: boolean;
  /** This says whether the cluster preempted the pod or drained its node. */
  disrupted: boolean;
  /** This says when the container ended, if it ever started. */
  endedAt?: string;
}

/** Returns undefined while the driver or executor has not ended. */
export function outcomeOf(pod: Pod, role: Role): Outcome | undefined {
  const ended = stateOf(pod, role)?.terminated;
  if (!ended && pod.status?.phase !== 'Failed') return undefined;
  if (ended?.exitCode === 0 && !wasInterrupted(pod, ended.finishedAt)) {
    return { succeeded: true, disrupted: false, reason: 'Completed', message: '' };
  }
  // The kubelet evicts a pod for what it uses, so such an eviction counts as an executor's crash.
  const disrupted = conditionOf(pod, 'DisruptionTarget')?.status === 'True' && pod.status?.reason !== 'Evicted';
  const { reason, message } = failureOf(pod, role, disrupted);
  const cause = causeOf(reason, `The ${role} ${pod.metadata.name} ${message}`);
  return { succeeded: false, disrupted, endedAt: ended?.finishedAt, ...cause };
}

/** A program may exit with 0 on SIGTERM, but that does not mean that it has finished its work. */
function wasInterrupted({ metadata, status }: Pod, finishedAt = ''): boolean {
  const gracePeriodMs = (metadata.deletionGracePeriodSeconds ?? 0) * 1000;
  const deletionBegan = Date.parse(metadata.deletionTimestamp ?? '') - gracePeriodMs;
  return status?.reason === 'Evicted' || Date.parse(finishedAt) >= deletionBegan;
}

/** The message is the rest of a sentence that begins with the pod's name. */
function failureOf(pod: Pod, role: Role, disrupted: boolean): Cause {
  const ended = stateOf(pod, role)?.terminated;
  const { reason, message = '' } = pod.status ?? {};
  const raiseMemory = `Raise spec.${role}.memoryOverhead, or spec.${role}.memory.`;
  if (ended?.reason === 'OOMKilled') return { reason: 'OOMKilled', message: `passed its memory limit. ${raiseMemory}` };
  if (ended?.message?.includes('JavaScript heap out of memory')) {
    return { reason: 'OutOfMemory', message: `ran out of heap. Raise spec.${role}.memory.` };
  }
  const initFailure = ended ? undefined : initFailureOf(pod);
  if (initFailure) return initFailure;
  if (reason || !ended) return { reason: reason ?? 'PodFailed', message: `was ended by the cluster. ${message}` };
  // containerd does not always say that a kill was for memory.
  const isUnexplainedKill = ended.exitCode === SIGKILL_EXIT_CODE && !disrupted && !pod.metadata.deletionTimestamp;
  const detail = isUnexplainedKill
    ? `It may have passed its memory limit. ${raiseMemory}`
    : withoutRoutineRecords(ended.message);
  return {
    reason: role === 'driver' ? 'DriverFailed' : 'ExecutorFailed',
    message: `exited with code ${ended.exitCode}. ${detail}`,
  };
}

function initFailureOf(pod: Pod): Cause | undefined {
  const failed = pod.status?.initContainerStatuses?.find(({ state }) => state?.terminated?.exitCode);
  if (!failed) return undefined;
  if (failed.name === RELEASE_CHECK && usesTls(pod) === false) {
    const remedy = "Build it on this release, or set the chart's encryption.allowOldImages.";
    const message = `did not start, as its image is of a release that cannot encrypt. ${remedy}`;
    return { reason: 'EncryptionRequired', message };
  }
  const detail = failed.state!.terminated!.message ?? '';
  return { reason: 'InitContainerFailed', message: `did not start, as its container ${failed.name} failed. ${detail}` };
}
