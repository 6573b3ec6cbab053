import { createHash } from 'node:crypto';
import { S3 } from '@aws-sdk/client-s3';
import { loadSharedConfigFiles } from '@smithy/core/config';
import { BrazierError } from '../errors.js';
import type { Settings } from '../settings/settings.js';
import { segmentsOf } from './paths.js';

const CONNECT_TIMEOUT_MS = 5000;
/** Object Lock wants a checksum on all data, and many servers want this one on DeleteObjects. */
const COMMANDS_WITH_MD5 = new Set(['PutObjectCommand', 'UploadPartCommand', 'DeleteObjectsCommand']);

interface HttpRequest {
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export function connectToS3(settings: Settings): S3 {
  const { env } = process;
  // The SDK's version is pinned, so its notice about later ones is nothing that a user can act on.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const endpoint = endpointOf(settings);
  const region = regionOf(settings);
  const s3 = new S3({
    endpoint,
    region: () => region,
    followRegionRedirects: true,
    forcePathStyle: settings['spark.s3.pathStyleAccess'] ?? endpoint !== undefined,
    maxAttempts: settings['spark.s3.maxAttempts'],
    // Many S3-compatible servers lack the newer checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: CONNECT_TIMEOUT_MS, socketTimeout: settings['spark.s3.timeout'] },
  });
  s3.middlewareStack.add(
    (next, context) => (args) => {
      // AWS's directory buckets are the only ones that do not take MD5.
      const isDirectoryBucket = (args.input as { Bucket?: string }).Bucket?.endsWith('--x-s3');
      if (COMMANDS_WITH_MD5.has(context.commandName!) && !isDirectoryBucket) useMd5(args.request as HttpRequest);
      return next(args);
    },
    { step: 'build', priority: 'low', name: 'contentMd5' },
  );
  return s3;
}

function endpointOf(settings: Settings): string | undefined {
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL } = process.env;
  const sources = { 'spark.s3.endpoint': settings['spark.s3.endpoint'], AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL };
  for (const [name, endpoint] of Object.entries(sources)) {
    if (endpoint === undefined) continue;
    if (/^https?:\/\//.test(endpoint)) return endpoint;
    throw new BrazierError('INVALID_SETTING', `${name} is "${endpoint}": expected an http or https URL.`);
  }
  return undefined;
}

/** The SDK's own search is not used, as it ends by waiting for an EC2 metadata service that most machines lack. */
async function regionOf(settings: Settings): Promise<string> {
  const { env } = process;
  const given = settings['spark.s3.region'] || env.AWS_REGION || env.AWS_DEFAULT_REGION;
  if (given) return given;
  const profile = env.AWS_PROFILE || 'default';
  const { configFile, credentialsFile } = await loadSharedConfigFiles();
  return credentialsFile[profile]?.region || configFile[profile]?.region || 'us-east-1';
}

/** The SDK's CRC-32 headers are taken off, as servers that predate them may refuse the request. */
function useMd5({ headers, body = '' }: HttpRequest): void {
  for (const name of Object.keys(headers)) {
    if (/^x-amz-(sdk-)?checksum-/i.test(name)) delete headers[name];
  }
  headers['content-md5'] = createHash('md5').update(body).digest('base64');
}

export function locate(path: string): { Bucket: string; Key: string } {
  const { root, segments } = segmentsOf(path);
  return { Bucket: root.slice('s3://'.length), Key: segments.join('/') };
}

export interface Prefix {
  Bucket: string;
  Prefix: string;
}

export function prefixOf(folder: string): Prefix {
  const { Bucket, Key } = locate(folder);
  return { Bucket, Prefix: Key && `${Key}/` };
}

/** Gives the path, with its folder spelt as the user gave it, of a key that was listed under the server's prefix. */
export function pathBelow(folder: string, listed: Prefix, key: string): string {
  return `s3://${listed.Bucket}/${prefixOf(folder).Prefix}${key.slice(listed.Prefix.length)}`;
}
