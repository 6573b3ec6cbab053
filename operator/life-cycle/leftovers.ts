// Decides what becomes of pods that have done their work.
import { hasCrashed, isCurrent, type PodView } from '../pods/view.js';
import type { BrazierApplication } from '../resources/application.js';
import { OUTCOME_FINALIZER } from '../resources/names.js';

// This many ended drivers, and this many crashed executors, are kept for their logs.
const DRIVERS_KEPT = 3;
const EXECUTORS_KEPT = 3;

interface Leftovers {
  remove: PodView[];
  /** The outcome of these drivers is recorded or no longer matters, so their finalizer can go. */
  release: PodView[];
  /** These pods are kept, but their sidecars still run. */
  stop: PodView[];
}

/** Takes all the pods under the application's name, including those of an earlier application of that name. */
export function leftoversOf(application: BrazierApplication | undefined, pods: PodView[]): Leftovers {
  const { attempts = 0 } = application?.status ?? {};
  const own = pods.filter(({ applicationUid }) => applicationUid === application?.metadata.uid);
  const past = pods.filter((pod) => !(application && isCurrent(pod, application)));
  const endedDrivers = own.filter((pod) => pod.role === 'driver' && pod.outcome && past.includes(pod));
  const kept = [...endedDrivers.filter(({ attempt }) => attempt > attempts - DRIVERS_KEPT), ...keptExecutors(own)];
  return {
    remove: past.filter((pod) => !pod.gracePeriodEndsAt && !kept.includes(pod)),
    release: past.filter(({ finalizers }) => finalizers.includes(OUTCOME_FINALIZER)),
    stop: kept.filter((pod) => pod.hasSidecars && !pod.gracePeriodEndsAt && !pod.finished && !pod.stopping),
  };
}

/** Returns the application's latest crashed executors, of any attempt. */
export function keptExecutors(pods: PodView[]): PodView[] {
  const crashed = pods.filter((pod) => pod.role === 'executor' && hasCrashed(pod));
  return crashed.sort((a, b) => b.executorId - a.executorId).slice(0, EXECUTORS_KEPT);
}
