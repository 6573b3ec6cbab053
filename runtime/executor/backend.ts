// This is the main program of an executor process, in a pod or in a local cluster. Spark calls it the ExecutorBackend.
import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode, messageOf } from '../shared/errors.js';
import { Logger } from '../shared/log/logger.js';
import { adoptTimeZone } from '../shared/plan/invocation.js';
import { dial } from '../shared/rpc/dial.js';
import type { DriverMessage, ExecutorMessage } from '../shared/rpc/messages.js';
import type { ApplicationInfo } from '../shared/settings/application-info.js';
import type { SocketLink } from '../shared/rpc/socket-link.js';
import { ENV, LOOPBACK } from '../shared/settings/environment.js';
import { removeScratchFolders } from '../shared/disk/scratch-folder.js';
import { freeSharedKeys, openSharedStore } from '../shared/store/shared-store.js';
import { attemptPrefix } from '../shared/store/store-keys.js';
import { Executor } from './executor.js';
import { Peers } from './blocks/peers.js';

const REDIAL_MS = 50;
const WARN_UNREACHABLE_AFTER_MS = 60_000;
const IDLE_CHECK_MS = 20;
/** A slot within a native call, such as execSync, cannot be ended, and process.exit would wait for it. */
const EXIT_DEADLINE_MS = 8000;

type LinkToDriver = SocketLink<DriverMessage, ExecutorMessage>;

function requiredVariable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`An executor needs the variable ${name}.`);
  return value;
}

/**
 * Dials until the driver answers, because a pod may start before the driver's program has made a context. There is no
 * time limit here: whoever started this process ends it.
 */
async function dialDriver(url: string, secret: string): Promise<LinkToDriver> {
  let warnAt = performance.now() + WARN_UNREACHABLE_AFTER_MS;
  for (;;) {
    try {
      return await dial(url, { secret, format: 'v8' });
    } catch (error) {
      if (hasCode(error, 'UNAUTHORIZED')) throw error;
      if (performance.now() > warnAt) {
        warnAt = Infinity;
        logger().warn(`The driver at ${url} cannot be reached yet: ${messageOf(error)}`);
      }
      await delay(REDIAL_MS);
    }
  }
}

async function startExecutor(application: ApplicationInfo, driver: LinkToDriver, secret: string): Promise<Executor> {
  const host = process.env[ENV.host] ?? LOOPBACK;
  const peers = new Peers(secret, application.settings['spark.network.timeout']);
  const [url, store] = await Promise.all([peers.listen(host), openSharedStore(application)]);
  const address = { executorId: requiredVariable(ENV.executorId), url };
  return new Executor({
    application,
    address,
    host,
    cores: Number(requiredVariable(ENV.executorCores)),
    driver,
    store,
    peers,
  });
}

function logger(): Logger {
  return new Logger('warn', { application: application?.applicationId, executor: process.env[ENV.executorId] });
}

function fail(error: unknown): never {
  logger().error(`The executor cannot run: ${messageOf(error)}`);
  process.exit(1);
}

const parentId = process.ppid;
let application: ApplicationInfo | undefined;
let executor: Executor | undefined;
let driver: LinkToDriver | undefined = undefined;
let exiting = false;

async function exit(): Promise<void> {
  if (exiting) return;
  exiting = true;
  setTimeout(killSelf, EXIT_DEADLINE_MS);
  await executor?.stop();
  const driverDied = process.send !== undefined && process.ppid !== parentId;
  // A local cluster has no operator to free the keys of a driver that was killed.
  if (driverDied && application) await freeSharedKeys(application, attemptPrefix(application)).catch(() => {});
  const folder = process.env[ENV.localDir];
  if (folder) rmSync(folder, { recursive: true, force: true });
  process.exit(0);
}

function killSelf(): void {
  removeScratchFolders();
  process.kill(process.pid, 'SIGKILL');
}

function receive(message: DriverMessage): void {
  if (message.type === 'shutdown') {
    void exit();
    return;
  }
  if (message.type === 'stage') adoptTimeZone(message.plan.invocation);
  if (message.type !== 'welcome') return executor?.receive(message);
  application = message.application;
  application.settings['spark.local.dir'] = process.env[ENV.localDir] ?? application.settings['spark.local.dir'];
  startExecutor(application, driver!, requiredVariable(ENV.secret)).then((started) => {
    executor = started;
  }, fail);
}

/** Tells the driver that this executor is leaving, lets the running tasks finish, and then disconnects. */
async function leave(): Promise<void> {
  if (!executor) return exit();
  driver!.send({ type: 'leaving' });
  do await delay(IDLE_CHECK_MS);
  while (!executor.isIdle);
  driver!.closeAfterDelivery();
}

process.on('SIGTERM', leave);
// In a local cluster the driver is the parent process. It gets the terminal's signals too and decides what to do, and
// the IPC channel closes when it dies.
process.on('SIGINT', () => {});
process.on('SIGHUP', () => {});
process.on('disconnect', exit);
// The IPC channel may have closed while the modules were loading.
if (process.connected === false) await exit();
try {
  driver = await dialDriver(requiredVariable(ENV.driverUrl), requiredVariable(ENV.secret));
  driver.listen(receive, exit);
} catch (error) {
  fail(error);
}
