import type { Place } from '../../shared/checkpoint/place.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';

/** The two threads change a lease's state atomically, so that no renewal is written after its release. */
export const RenewalState = { waiting: 0, writing: 1, stopped: 2 } as const;

/** Asks the renewal thread to renew one lease until its state is `stopped`. */
export interface RenewalRequest {
  application: ApplicationInfo;
  place: Place;
  name: string;
  timeoutMs: number;
  /** This array holds one RenewalState, in shared memory. */
  state: Int32Array;
}
