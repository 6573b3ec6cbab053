import { LinkServer } from '../rpc/link-server.js';
import { EXECUTOR_PATH } from '../rpc/messages.js';
import { DRIVER_PORT, ENV } from '../settings/environment.js';
import type { ExecutorSource, SourceHost } from './executor-source.js';

/** In a pod: the operator creates the executors, and they dial this driver. */
export async function startKubernetes(
  _master: { executors: number; cores: number },
  host: SourceHost,
): Promise<ExecutorSource> {
  const server = new LinkServer(process.env[ENV.secret]!).route(EXECUTOR_PATH, 'v8', host.accept);
  await server.listen(process.env[ENV.host]!, DRIVER_PORT);
  return { setDemand() {}, stop: async () => server.close() };
}
