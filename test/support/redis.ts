import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real Redis on loopback, which saves nothing. `args` are more options for redis-server. */
export async function startRedis({ port = undefined, args = [] } = {}) {
  port ??= await freePort();
  const options = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', ...args];
  const server = spawn('redis-server', options, { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');
  await new Promise((resolve, reject) => {
    createInterface(server.stdout).on(
      'line',
      (line) => /ready to accept connections/i.test(line) && resolve(undefined),
    );
    exited.then(() => reject(new Error('redis-server ended before it was ready.')), reject);
  });
  const stop = async () => {
    server.kill('SIGKILL');
    await exited;
  };
  return { url: `redis://127.0.0.1:${port}`, port, pid: server.pid, stop };
}
