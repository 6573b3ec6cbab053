import type { ApplicationStatus } from '../resources/application.js';
import { timeOf, type Condition } from '../resources/fields.js';
import type { PolicyInput } from './situation.js';

type NewCondition = Omit<Condition, 'lastTransitionTime'>;

export function withConditions(status: ApplicationStatus, input: PolicyInput): ApplicationStatus {
  const conditions = [...phaseConditions(status), ...encryptedCondition(status, input)].map((condition) => {
    const unchanged = status.conditions?.find((old) => old.type === condition.type && old.status === condition.status);
    return { ...condition, lastTransitionTime: unchanged?.lastTransitionTime ?? timeOf(input.now) };
  });
  return { ...status, conditions };
}

function phaseConditions({ phase, reason = '', message = '', attempts }: ApplicationStatus): NewCondition[] {
  const isWaiting = phase === 'Queued' || phase === 'Suspended' || !attempts;
  const conditions: NewCondition[] = [
    isWaiting
      ? { type: 'Admitted', status: 'False', reason, message }
      : { type: 'Admitted', status: 'True', reason: 'Admitted', message: '' },
  ];
  if (phase === 'Succeeded') conditions.push({ type: 'Complete', status: 'True', reason, message });
  if (phase === 'Failed') conditions.push({ type: 'Failed', status: 'True', reason, message });
  return conditions;
}

/** The condition describes the latest attempt, and is absent until that attempt's driver has shown which it is. */
function encryptedCondition(status: ApplicationStatus, { driver, redis }: PolicyInput): NewCondition[] {
  const type = 'Encrypted';
  if (driver?.encrypted === undefined) {
    return status.attempt ? [] : (status.conditions ?? []).filter((condition) => condition.type === type);
  }
  if (!driver.encrypted) {
    const message = "Its links are plain text, as its image is of release 0.1.0 or the chart's encryption is off.";
    return [{ type, status: 'False', reason: 'PlainLinks', message }];
  }
  if (!redis.usesTls) {
    return [{ type, status: 'False', reason: 'PlainRedis', message: 'Its links use TLS, but its Redis does not.' }];
  }
  return [{ type, status: 'True', reason: 'Encrypted', message: '' }];
}
