import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';

// These ports are below those that the system assigns, and differ between workers, so none is taken before it is used.
const PORTS_PER_WORKER = 2000;
const FIRST_PORT = 20_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 5) * PORTS_PER_WORKER;
let portsTried = process.pid * 97;

export async function freePort() {
  for (;;) {
    const port = FIRST_PORT + (portsTried++ % PORTS_PER_WORKER);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}

/** Starts a real Redis on loopback, which saves nothing. `args` are more options for redis-server. */
export async function startRedis({ port = undefined, args = [] } = {}) {
  port ??= await freePort();
  const options = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', ...args];
  const server = spawn('redis-server', options, { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');
  await new Promise((resolve, reject) => {
    createInterface(server.stdout).on('line', (line) => {
      if (/ready to accept connections/i.test(line)) resolve(undefined);
    });
    exited.then(() => reject(new Error('redis-server ended before it was ready.')), reject);
  });
  const stop = async () => {
    server.kill('SIGKILL');
    await exited;
  };
  return { url: `redis://127.0.0.1:${port}`, port, pid: server.pid, stop };
}
