// These functions open one connection to Redis. It never reconnects or resends by itself: RedisConnection decides that.
import { isIP } from 'node:net';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import type { RedisAddress } from './address.js';

export type RedisClient = Redis | Cluster;

export interface DialOptions {
  /** A server may leave a command unanswered for this many milliseconds. */
  timeout: number;
  /** These PEM certificates are trusted in place of Node's own. */
  ca?: string;
}

const CONNECT_TIMEOUT_MS = 5000;

/** Connects to one server, or to its whole Cluster if it is part of one. */
export async function dialRedis(address: RedisAddress, options: DialOptions): Promise<RedisClient> {
  const { host, port, db } = address;
  const server = new Redis({ ...serverOptions(address, options), host, port, retryStrategy: null });
  letProcessEnd(server);
  const isCluster = await whileConnecting(server, async () => {
    const greeting = (await server.call('hello')) as unknown[];
    const mode = greeting[greeting.indexOf('mode') + 1];
    if (mode === 'sentinel') throw new Error('it is a Sentinel, which is not supported. Name the master, or a Cluster');
    if (db !== 0) await server.select(db);
    return mode === 'cluster';
  });
  if (!isCluster) return server;
  server.disconnect();
  return dialCluster(address, options, []);
}

/** Connects to a Cluster. The `known` servers are tried too, in case the one at `address` has failed. */
export async function dialCluster(
  address: RedisAddress,
  options: DialOptions,
  known: { host?: string; port?: number }[],
): Promise<Cluster> {
  const cluster = new Cluster([{ host: address.host, port: address.port }, ...known], {
    redisOptions: serverOptions(address, options),
    lazyConnect: true,
    enableReadyCheck: false,
    clusterRetryStrategy: null,
    maxRedirections: 6,
    slotsRefreshTimeout: CONNECT_TIMEOUT_MS / 2,
  });
  cluster.on('+node', letProcessEnd);
  return whileConnecting(cluster, async () => cluster);
}

function serverOptions({ host, username, password, tls }: RedisAddress, { timeout, ca }: DialOptions) {
  return {
    username,
    password,
    // Shards announce IP addresses, while their certificates bear the name in the URL.
    tls: tls ? { ca, servername: isIP(host) ? undefined : host } : undefined,
    protocol: 2,
    lazyConnect: true,
    enableReadyCheck: false,
    disableClientInfo: true,
    maintNotifications: 'disabled',
    connectTimeout: CONNECT_TIMEOUT_MS,
    socketTimeout: timeout,
    disconnectTimeout: 0,
  } satisfies RedisOptions;
}

/** Lets the process end while the connection is idle. A command in flight still keeps it alive, through its timer. */
function letProcessEnd(server: Redis): void {
  server.on('connect', () => server.stream.unref());
}

async function whileConnecting<T>(client: RedisClient, greet: () => Promise<T>): Promise<T> {
  // The promise only says that the connection closed. The events say why.
  let cause: unknown;
  client.on('error', (error: Error & { lastNodeError?: Error }) => {
    cause ??= error.lastNodeError ?? error;
  });
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer in ${CONNECT_TIMEOUT_MS / 1000} s`)), CONNECT_TIMEOUT_MS);
  });
  try {
    return await Promise.race([client.connect().then(greet), silence]);
  } catch (error) {
    client.disconnect();
    throw cause ?? error;
  } finally {
    clearTimeout(timer);
  }
}
