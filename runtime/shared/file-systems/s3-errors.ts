import { BrazierError, hasCode, messageOf } from '../errors.js';
import { DENIAL_CODES } from './local-errors.js';

const PLAIN_SERVER_ADVICE = 'If the server has no TLS, begin spark.s3.endpoint with http://.';

export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } } | undefined)?.$metadata?.httpStatusCode;
}

/** Tells whether S3 or the operating system has refused for lack of permission. */
export function isDenied(error: unknown): boolean {
  if (hasCode(error, 'S3_FAILED')) return statusOf((error as Error).cause) === 403;
  return DENIAL_CODES.some((code) => hasCode(error, code));
}

/** Tells whether a request to S3 has failed with no answer at all. */
export function isUnanswered(error: unknown): boolean {
  return hasCode(error, 'S3_FAILED') && statusOf((error as Error).cause) === undefined;
}

export function ignoreNotFound(error: unknown): undefined {
  if (statusOf(error) === 404) return undefined;
  throw error;
}

/** Runs requests, and explains their failure. `action` is a verb, such as "read". */
export function explained<T>(action: string, path: string, request: () => Promise<T>): Promise<T> {
  return request().catch((error: unknown) => {
    throw explain(error, action, path);
  });
}

/** Says what failed, what the server said, and what to check. */
export function explain(error: unknown, action: string, path: string): BrazierError {
  if (error instanceof BrazierError) return error;
  const { name, code } = error as NodeJS.ErrnoException;
  const status = statusOf(error);
  const cause = status ? `${name} (HTTP ${status})${serverMessageOf(error as Error)}` : messageOf(error) || code;
  const advice = code === 'EPROTO' ? PLAIN_SERVER_ADVICE : adviceFor(action, name, status);
  const message = `Could not ${action} ${path}: ${cause?.trim()}. ${advice}`;
  return new BrazierError('S3_FAILED', message.trim(), { cause: error });
}

/** The SDK says "UnknownError" for an answer with no body, such as that to HEAD. */
function serverMessageOf({ name, message }: Error): string {
  if (message === '' || message === name || message === 'UnknownError') return '';
  return `: ${message.trim().replace(/\.$/, '')}`;
}

function adviceFor(action: string, name: string, status: number | undefined): string {
  if (name === 'CredentialsProviderError') {
    return 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, for the driver and the executors.';
  }
  if (name === 'NoSuchBucket') return "Check the bucket's name, or create it.";
  if (status === 403) return 'Access is denied: check the credentials, and what they may do in this bucket.';
  // A search that finds nothing is no error, so its 404 means that the request went to the wrong place.
  const isSearch = action === 'list' || action === 'look up';
  if (status === 404 && isSearch) return 'Check that spark.s3.endpoint has no bucket or other path in it.';
  if (status === 404 || status === 412) return 'It was changed or removed while the job ran.';
  return status ? '' : 'Check spark.s3.endpoint, and that the server is up.';
}
