import type { ApplicationStatus } from '../resources/application.js';
import { timeOf, type Condition } from '../resources/fields.js';

/** The conditions follow from the phase. */
export function withConditions(status: ApplicationStatus, now: number): ApplicationStatus {
  const { phase, reason = '', message = '', attempts } = status;
  const isWaiting = phase === 'Queued' || phase === 'Suspended' || !attempts;
  const condition = (type: string, holds: boolean, why: string, text: string): Condition => {
    const value = holds ? 'True' : 'False';
    const same = status.conditions?.find((old) => old.type === type && old.status === value);
    return {
      type,
      status: value,
      reason: why,
      message: text,
      lastTransitionTime: same?.lastTransitionTime ?? timeOf(now),
    };
  };
  const conditions = [
    isWaiting ? condition('Admitted', false, reason, message) : condition('Admitted', true, 'Admitted', ''),
  ];
  if (phase === 'Succeeded') conditions.push(condition('Complete', true, reason, message));
  if (phase === 'Failed') conditions.push(condition('Failed', true, reason, message));
  return { ...status, conditions };
}
