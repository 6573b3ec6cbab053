// Reads where Redis is, and its password, from the Secrets of the operator's namespace.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { KubernetesClient } from '../kubernetes/client.js';
import { readSecret } from '../security/own-secrets.js';

/** The Service sends this port to the chart's Redis. */
const PORT = 6380;
/** The Service sends this port to the Redis of release 0.1.0, for as long as that is kept. */
const PREVIOUS_PORT = 6379;

export const redisOptions = z.object({
  isolation: z.enum(['acl', 'none']),
  /** This Secret has the key `password` for the chart's Redis, or `url` for another. */
  secret: z.string(),
  /** These are the certificates to trust for a Redis that is not the chart's, as PEM. */
  ca: z.string().optional(),
  /** This is set if the chart runs Redis. */
  own: z
    .object({
      host: z.string(),
      makesPassword: z.boolean(),
      /** This is unset if encryption is off. */
      certificateSecret: z.string().optional(),
      previousDeployment: z.string(),
    })
    .optional(),
});

export type RedisOptions = z.output<typeof redisOptions>;

export interface Endpoint {
  url: string;
  ca?: string;
}

export interface Endpoints {
  current: Endpoint;
  /** The Redis of release 0.1.0 is here, if it still exists. */
  previous?: Endpoint;
}

/** The chart renders no secret, so that it gives the same bytes every time. This makes those that are missing. */
export async function readEndpoints(client: KubernetesClient, { secret, ca, own }: RedisOptions): Promise<Endpoints> {
  if (!own) {
    const url = required(await readSecret(client, secret), secret, 'url');
    return { current: { url: url.trim(), ca } };
  }
  const values = await readSecret(client, secret, own.makesPassword ? makePassword : undefined);
  const server = `default:${encodeURIComponent(required(values, secret, 'password'))}@${own.host}`;
  const previous = { url: `redis://${server}:${PREVIOUS_PORT}` };
  if (!own.certificateSecret) return { current: { url: `redis://${server}:${PORT}` }, previous };
  const files = await readSecret(client, own.certificateSecret, () => makeCertificateFiles(own.host));
  return { current: { url: `rediss://${server}:${PORT}`, ca: files['tls.crt'] }, previous };
}

function required(values: Record<string, string>, secret: string, key: string): string {
  if (!values[key]) throw new Error(`The Secret ${secret} has no key "${key}".`);
  return values[key];
}

async function makePassword() {
  return { password: randomBytes(24).toString('hex') };
}

async function makeCertificateFiles(host: string) {
  // The library is large, and is needed once for each installation.
  const { makeCertificate } = await import('../security/certificate.js');
  const { certificate, key } = await makeCertificate(host);
  return { 'tls.crt': certificate, 'tls.key': key };
}
