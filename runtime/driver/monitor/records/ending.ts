import type { CallSite } from '../../../shared/closure/call-site.js';
import type { Ending, EventOf } from '../../events/events.js';
import { errorTextOf, type ErrorText } from './error-text.js';

/** An application is LOST if its driver vanished. It is UNKNOWN if its log does not hold the outcome. */
export type Outcome = 'RUNNING' | Ending['outcome'] | 'LOST' | 'UNKNOWN';

export const OUTCOMES: Outcome[] = ['RUNNING', 'SUCCEEDED', 'FAILED', 'CANCELLED', 'LOST', 'UNKNOWN'];

export function outcomeOf({ ending }: EventOf<'applicationEnded'>): Outcome {
  return ending?.outcome ?? 'UNKNOWN';
}

export interface FailedAction {
  action: string;
  site: CallSite;
  time: number;
  error: ErrorText;
}

export function failedActionOf({ action, site, time, error }: EventOf<'actionFailed'>): FailedAction {
  return { action, site, time, error: errorTextOf(error) };
}
