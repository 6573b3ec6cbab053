import type { Application } from '../resources/application.js';
import { OUTCOME_FINALIZER } from '../resources/names.js';
import { isCurrent, type PodView } from './pod-view.js';

/** The drivers of so many attempts are kept for their logs. */
const DRIVERS_KEPT = 3;

export interface Leftovers {
  remove: PodView[];
  /** Drivers whose outcome is recorded, or no longer matters. */
  release: PodView[];
  /** Drivers that are kept, but whose sidecars run on. */
  stop: PodView[];
}

/** What to do with the pods under an application's name that are not of its current attempt. */
export function leftoversOf(application: Application | undefined, pods: PodView[]): Leftovers {
  const { attempts = 0 } = application?.status ?? {};
  const isOwn = (pod: PodView) => pod.applicationUid === application?.metadata.uid;
  const old = pods.filter((pod) => !(application && isCurrent(pod, application)));
  const isKept = (pod: PodView) =>
    isOwn(pod) && pod.role === 'driver' && pod.outcome && pod.attempt > attempts - DRIVERS_KEPT;
  const present = old.filter(({ deletedBy }) => !deletedBy);
  return {
    remove: present.filter((pod) => !isKept(pod)),
    release: old.filter(({ finalizers }) => finalizers.includes(OUTCOME_FINALIZER)),
    stop: present.filter((pod) => isKept(pod) && !pod.finished && !pod.stopping),
  };
}
