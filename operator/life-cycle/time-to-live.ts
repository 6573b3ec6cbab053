import { isFinished } from '../resources/application.js';
import type { Decision, PolicyInput } from './situation.js';

/** A finished application never changes again. It is deleted once its `timeToLiveSeconds` has passed. */
export function timeToLive({ spec, status, clock }: PolicyInput): Decision | undefined {
  if (!isFinished(status)) return undefined;
  if (spec.timeToLiveSeconds === undefined) return { status };
  return { status, deleteApplication: clock.hasPassed(status.finishedAt!, spec.timeToLiveSeconds) };
}
