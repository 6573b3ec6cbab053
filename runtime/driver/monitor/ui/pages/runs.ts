// These functions name a run in the URLs of the history.
import type { ApplicationAttempt } from '../../store/catalog.js';

type Run = Pick<ApplicationAttempt, 'applicationId' | 'attempt'>;

export function runKey({ applicationId, attempt }: Run): string {
  return `${applicationId}/${attempt}`;
}

/** Reads what `runKey` wrote. */
export function parseRunKey(key: string): Run | undefined {
  const [, applicationId, attempt] = /^(.+)\/(\d+)$/s.exec(key) ?? [];
  return applicationId === undefined ? undefined : { applicationId, attempt: Number(attempt) };
}

export function runHref({ applicationId, attempt }: Run): string {
  return `history/${encodeURIComponent(applicationId)}/${attempt}`;
}
