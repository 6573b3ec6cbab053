import { S3 } from '@aws-sdk/client-s3';
import { BrazierError, messageOf } from '../../errors.js';
import type { Settings } from '../../settings/settings.js';
import { segmentsOf } from './paths.js';

const CONNECT_TIMEOUT_MS = 5000;
export const STALL_TIMEOUT_MS = 60_000;

export function connectToS3(settings: Settings): S3 {
  const { env } = process;
  // The SDK's version is pinned, so its notice about later ones is nothing that a user can act on.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const endpoint = settings['spark.s3.endpoint'] ?? env.AWS_ENDPOINT_URL_S3 ?? env.AWS_ENDPOINT_URL;
  if (endpoint !== undefined && !/^https?:\/\//.test(endpoint)) {
    throw new BrazierError('INVALID_SETTING', `spark.s3.endpoint is "${endpoint}": expected an http or https URL.`);
  }
  return new S3({
    endpoint,
    region: settings['spark.s3.region'] ?? env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? 'us-east-1',
    followRegionRedirects: true,
    forcePathStyle: settings['spark.s3.pathStyleAccess'] ?? endpoint !== undefined,
    maxAttempts: settings['spark.s3.maxAttempts'],
    // Many S3-compatible servers lack the newer checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: CONNECT_TIMEOUT_MS, socketTimeout: STALL_TIMEOUT_MS },
  });
}

export function locate(path: string): { Bucket: string; Key: string } {
  const { root, segments } = segmentsOf(path);
  return { Bucket: root.slice('s3://'.length), Key: segments.join('/') };
}

export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

/** Says what failed and what to check. The SDK's own message may be as little as "UnknownError". */
export function explain(error: unknown, doing: string, path: string): BrazierError {
  if (error instanceof BrazierError) return error;
  const { name, code } = error as NodeJS.ErrnoException;
  const status = statusOf(error);
  const cause = status ? `${name} (HTTP ${status})` : messageOf(error) || code;
  const message = `Could not ${doing} ${path}: ${cause}. ${adviceFor(name, status)}`;
  return new BrazierError('S3_FAILED', message.trim(), { cause: error });
}

function adviceFor(name: string, status: number | undefined): string {
  if (name === 'CredentialsProviderError') {
    return 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, for the driver and the executors.';
  }
  if (name === 'NoSuchBucket') return 'The bucket does not exist.';
  if (status === 403) return 'Access is denied: check the credentials, and what they may do in this bucket.';
  if (status === 404 || status === 412) return 'It was changed or removed while the job ran.';
  return status ? '' : 'Check spark.s3.endpoint, and that the server is up.';
}
