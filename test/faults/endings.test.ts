// When something is wrong, a program must end soon, with an exit code that is not 0, and with the cause.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { dial } from '../../dist/runtime/shared/rpc/dial.js';
import { BRAZIER, brazier, folderOf, start, isRunning } from '../support/command.js';
import { ask } from '../support/redis-cluster.js';
import { freePort, startRedis } from '../support/redis.js';

const programOf = (body) => `import { SparkContext } from 'brazier';\nconst sc = await SparkContext.create();\n${body}`;
const inFolder = (body) => ({ cwd: folderOf({ 'main.ts': programOf(body) }) });
const run = (body, ...args) => brazier(['run', '--conf', 'spark.ui.enabled=false', ...args, 'main.ts'], inFolder(body));

async function clusterOptions() {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  return { redis, args: ['--master', 'local-cluster[2,1,512]', '--conf', `spark.redis.url=${redis.url}`] };
}

test.each([
  ["await sc.textFile('missing.txt').count();", [], /missing\.txt/],
  ["await sc.range(0, 1).map(() => {\n  throw new Error('bad row');\n}).count();", [], /bad row[^]*main\.ts:4/],
  [
    "const socket = new (await import('node:net')).Socket();\nsc.range(0, 1).map(() => socket);",
    [],
    /main\.ts:4 uses socket, a Socket/,
  ],
  ['', ['--conf', 'spark.executor.memroy=1g'], /Did you mean spark\.executor\.memory/],
  ['', ['--conf', 'spark.executor.instances=2'], /the field spec\.executor\.instances of a manifest/],
  ['', ['--master', 'locl[2]'], /locl\[2\]/],
  ['', ['--master', 'yarn'], /operator/],
  ['await sc.range(0, 1e6).collect();', ['--conf', 'spark.driver.maxResultSize=1m'], /spark\.driver\.maxResultSize/],
])('%s %j', async (body, args, cause) => {
  expect(await run(body, ...args)).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
});

test('a Redis that cannot be reached is named', async () => {
  const port = await freePort();
  const { code, stderr } = await run(
    '',
    '--master',
    'local-cluster[1,1,512]',
    '--conf',
    `spark.redis.url=redis://127.0.0.1:${port}`,
  );
  expect(code).toBe(1);
  expect(stderr).toContain(`Redis at 127.0.0.1:${port} cannot be used`);
});

test.runIf(process.platform === 'linux' && process.getuid() === 0)(
  'a full disk names the setting that moves it',
  async () => {
    const { cwd } = inFolder('await sc.range(0, 2e6, 1, 2).map((n) => [n, String(n)]).sortByKey().count();');
    const disk = folderOf();
    const script = `mount -t tmpfs -o size=1m none ${disk} && exec "$@"`;
    const command = [process.execPath, BRAZIER, 'run', '--conf', `spark.local.dir=${disk}`, 'main.ts'];
    const { code, stderr } = await start('unshare', ['--mount', 'sh', '-c', script, 'sh', ...command], { cwd }).ended;
    expect(code).toBe(1);
    expect(stderr).toMatch(/is full[^]*spark\.local\.dir/);
  },
);

test('a driver that spins past the heartbeat timeout loses no executor, and exits without sc.stop()', async () => {
  const { redis, args } = await clusterOptions();
  const body = `
    const count = () => sc.range(0, 4, 1, 4).repartition(2).count();
    await count();
    for (const end = Date.now() + 5000; Date.now() < end; );
    console.log(await count());`;
  const timeouts = ['--conf', 'spark.executor.heartbeatInterval=100ms', '--conf', 'spark.network.timeout=4s'];
  expect(await run(body, ...args, ...timeouts)).toEqual({
    code: 0,
    stdout: '4\n',
    stderr: expect.not.stringContaining('Lost'),
  });
  expect(await ask(redis, 'keys', '*')).toEqual([]);
});

const STUCK = `
  await sc.range(0, 4, 1, 4).repartition(2).foreachPartition(() => {
    console.log(process.pid, process.env.BRAZIER_DRIVER_URL);
    for (;;);
  });`;

async function startStuck() {
  const { redis, args } = await clusterOptions();
  const temporary = folderOf();
  const driver = start(process.execPath, [BRAZIER, 'run', ...args, 'main.ts'], {
    ...inFolder(STUCK),
    env: { TMPDIR: temporary },
  });
  await vi.waitFor(() => expect(driver.output.stdout.match(/\d+ ws:\S+/g)).toHaveLength(2), 60_000);
  const executors = driver.output.stdout.match(/\d+ ws:\S+/g).map((line) => line.split(' '));
  return { driver, redis, temporary, pids: executors.map(([pid]) => pid), url: executors[0][1] };
}

test.each(['SIGINT', 'SIGKILL'])('%s of the driver leaves no process, file or key', async (signal) => {
  const { driver, redis, temporary, pids } = await startStuck();
  driver.child.kill(signal);
  expect((await driver.ended).code).not.toBe(0);
  await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), 30_000);
  expect(await ask(redis, 'keys', '*')).toEqual([]);
  if (signal === 'SIGINT') expect(readdirSync(temporary)).toEqual([]);
});

test('a peer without the secret gets nothing from the driver or an executor', async () => {
  const { url, pids } = await startStuck();
  const [port] = listeningPorts(pids[0]);
  for (const target of [url, `ws://127.0.0.1:${port}/blocks`]) {
    await expect(dial(target, { secret: 'a guess', format: 'v8' })).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
    const [error] = await once(new WebSocket(target), 'error');
    expect(error.message).toMatch(/401/);
  }
});

function listeningPorts(pid) {
  // Unlike Node's readlink, ls passes over a descriptor that has closed meanwhile.
  const open = spawnSync('ls', ['-l', `/proc/${pid}/fd`], { encoding: 'utf8' }).stdout;
  const sockets = readFileSync('/proc/net/tcp', 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  // Field 3 is the socket's state, where 0A means listening, and field 9 is its inode.
  const own = sockets.filter((fields) => fields[3] === '0A' && open.includes(`socket:[${fields[9]}]`));
  return own.map((fields) => parseInt(fields[1].split(':')[1], 16));
}
