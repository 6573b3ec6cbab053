// Decides how long to wait before a failed call is tried again.
const FIRST_WAIT_MS = 100;
const LONGEST_BACKOFF_MS = 10_000;

/** Node's timers cannot wait longer than this. */
export const LONGEST_TIMER = 2 ** 31 - 1;

interface HttpError {
  headers?: unknown;
  response?: { headers?: unknown };
  $response?: { headers?: unknown };
  responseHeaders?: unknown;
}

/**
 * Returns milliseconds. `retry` counts from 0, and `random` lies between 0 and 1. It spreads the waits, so that calls
 * which failed together do not return together.
 */
export function waitBeforeRetry(error: unknown, retry: number, now: number, random: number): number {
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** retry, LONGEST_BACKOFF_MS) * (0.5 + random / 2);
  return Math.min(waitAskedBy(error, now) + backoff, LONGEST_TIMER);
}

/** Retry-After holds a number of seconds, or a date. */
function waitAskedBy(error: unknown, now: number): number {
  const value = retryAfterOf(error)?.trim() ?? '';
  const wait = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return wait > 0 ? wait : 0;
}

/** Clients put the headers on the error or on its response, and some wrap the error in another. */
function retryAfterOf(error: unknown): string | undefined {
  const errors = [error, (error as Error | undefined)?.cause] as (HttpError | undefined)[];
  const places = errors.flatMap((each) => [
    each?.headers,
    each?.response?.headers,
    each?.$response?.headers,
    each?.responseHeaders,
  ]);
  for (const headers of places) {
    if (typeof headers !== 'object' || headers === null) continue;
    const entries = Symbol.iterator in headers ? [...(headers as Iterable<unknown[]>)] : Object.entries(headers);
    const found = entries.find(([name]) => String(name).toLowerCase() === 'retry-after');
    if (found) return String(found[1]);
  }
  return undefined;
}
