// The operator's process. The chart gives its options as JSON, and the secret parts in variables of their own.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { z } from 'zod';
import { Logger } from '../runtime/log/logger.js';
import { ENV, LOOPBACK } from '../runtime/settings/environment.js';
import { startController } from './controller.js';
import { Credentials } from './credentials.js';
import { KubernetesClient } from './kubernetes/client.js';
import { SERVICES } from './kubernetes/kinds.js';
import { Leadership } from './kubernetes/leadership.js';
import { OperatorMetrics } from './metrics.js';

const optionsSchema = z.object({
  /** Starts the names of its Lease and its key. */
  name: z.string(),
  identity: z.string().default(hostname()),
  port: z.int(),
  namespaces: z.array(z.string()),
  checkNodes: z.boolean(),
  image: z.string(),
  imagePullPolicy: z.string(),
  /** The chart's own Redis. Without it, BRAZIER_REDIS_URL names another. */
  redisService: z.string().optional(),
  redisIsolation: z.enum(['acl', 'none']),
  redisCa: z.string().optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']),
});

export async function runOperator(): Promise<void> {
  const options = optionsSchema.parse(JSON.parse(process.env.BRAZIER_OPERATOR ?? '{}'));
  const { name, namespaces, checkNodes, image, imagePullPolicy, redisCa } = options;
  const log = new Logger(options.logLevel);
  const client = KubernetesClient.load();
  const { namespace } = client;
  const metrics = new OperatorMetrics();
  const url = options.redisService ? await ownRedisUrl(client, options.redisService) : process.env[ENV.redisUrl];
  if (!url) throw new Error(`The operator needs ${ENV.redisUrl}.`);

  const leadership = new Leadership(client, { name, namespace }, options.identity, log);
  process.on('SIGTERM', () => void leadership.release().finally(() => process.exit(0)));
  await serve(options.port, metrics);
  await leadership.acquire(() => {
    log.error('The lease could not be renewed, so another operator may lead. This one ends.');
    process.exit(1);
  });
  await startController({
    client,
    metrics,
    log,
    credentials: await Credentials.load(client, { name: `${name}-key`, namespace }),
    scope: { namespaces, checkNodes },
    defaults: { image, imagePullPolicy, redisCa },
    redis: { url, ca: redisCa, isolation: options.redisIsolation },
  });
  log.info(`This operator leads, and watches ${namespaces.join(', ') || 'all namespaces'}.`);
}

/** By its address, which spares every pod a DNS lookup. */
async function ownRedisUrl(client: KubernetesClient, name: string): Promise<string> {
  const ip = (await client.get(SERVICES, { name, namespace: client.namespace })).spec!.clusterIP!;
  const password = encodeURIComponent(process.env.BRAZIER_REDIS_PASSWORD ?? '');
  return `redis://default:${password}@${ip.includes(':') ? `[${ip}]` : ip}:6379`;
}

async function serve(port: number, metrics: OperatorMetrics): Promise<void> {
  const server = createServer(async ({ url }, response) => {
    if (url === '/metrics') response.setHeader('content-type', metrics.registry.contentType).end(await metrics.text());
    else response.writeHead(url === '/healthz' ? 200 : 404).end();
  });
  // In a pod it listens on every address, as port-forwarding comes through loopback.
  await once(server.listen(port, process.env[ENV.host] ? undefined : LOOPBACK), 'listening');
}
