// Runs the operator's process. Every process serves its probes and follows Redis, and the leader also reconciles.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Logger } from '../runtime/shared/log/logger.js';
import { ENV, LOOPBACK } from '../runtime/shared/settings/environment.js';
import { startController } from './controller.js';
import { KubernetesClient } from './kubernetes/client.js';
import { Leadership } from './kubernetes/leadership.js';
import { OperatorMetrics } from './metrics.js';
import { readOptions } from './options.js';
import { RedisServers } from './redis/servers.js';
import { Credentials } from './security/credentials.js';

export async function runOperator(): Promise<void> {
  const options = readOptions();
  const { name, namespaces } = options;
  const log = new Logger(options.logLevel);
  const client = KubernetesClient.load();
  const { namespace } = client;
  const metrics = new OperatorMetrics();
  const redis = new RedisServers(client, options.redis, log);

  const leadership = new Leadership(client, { name, namespace }, options.identity, log);
  process.on('SIGTERM', () => void leadership.release().finally(() => process.exit(0)));
  await serve(options.port, metrics, redis);
  await redis.start();
  await leadership.acquire(() => {
    log.error('The lease could not be renewed, so another operator may lead. This one ends.');
    process.exit(1);
  });
  const credentials = await Credentials.load(client, { name: `${name}-key`, namespace });
  await startController({ options, client, credentials, redis, metrics, log });
  log.info(`This operator leads, and watches ${namespaces.join(', ') || 'all namespaces'}.`);
}

async function serve(port: number, metrics: OperatorMetrics, redis: RedisServers): Promise<void> {
  const server = createServer(async ({ url }, response) => {
    if (url === '/metrics') {
      response.setHeader('content-type', metrics.registry.contentType).end(await metrics.text());
    } else if (url === '/readyz') {
      const { problem } = redis.current;
      response.writeHead(problem ? 503 : 200).end(problem);
    } else {
      response.writeHead(url === '/healthz' ? 200 : 404).end();
    }
  });
  // In a pod it listens on every address, as port-forwarding comes through loopback.
  await once(server.listen(port, process.env[ENV.host] ? undefined : LOOPBACK), 'listening');
}
