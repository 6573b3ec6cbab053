// The ExecutorBackend: the program of an executor process, in a pod or in a local cluster.
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode, messageOf } from '../errors.js';
import { dial } from '../rpc/dial.js';
import type { Application, DriverMessage, LinkToDriver } from '../rpc/messages.js';
import { ENV, LOOPBACK } from '../settings/environment.js';
import { openSharedStore } from '../storage/shared-store.js';
import { Executor } from './executor.js';
import { Peers } from './peers.js';

const REDIAL_MS = 50;
const IDLE_CHECK_MS = 20;

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`An executor needs the variable ${name}.`);
  return value;
}

/** A pod may start before its driver's program has made a context. Whoever started this process ends the wait. */
async function dialDriver(url: string, secret: string): Promise<LinkToDriver> {
  for (;;) {
    try {
      return await dial(url, { secret, format: 'v8' });
    } catch (error) {
      if (hasCode(error, 'UNAUTHORIZED')) throw error;
      await delay(REDIAL_MS);
    }
  }
}

async function startExecutor(application: Application, driver: LinkToDriver, secret: string): Promise<Executor> {
  const host = process.env[ENV.host] ?? LOOPBACK;
  const peers = new Peers(secret, application.settings['spark.network.timeout']);
  const [url, store] = await Promise.all([peers.listen(host), openSharedStore(application)]);
  const address = { executorId: required(ENV.executorId), url };
  return new Executor({ application, address, host, cores: Number(required(ENV.executorCores)), driver, store, peers });
}

function fail(error: unknown): never {
  console.error(`The executor cannot run: ${messageOf(error)}`);
  process.exit(1);
}

let executor: Executor | undefined;
let driver: LinkToDriver | undefined = undefined;

async function exit(): Promise<never> {
  await executor?.stop();
  process.exit(0);
}

function receive(message: DriverMessage): void {
  if (message.type === 'shutdown') return void exit();
  if (message.type !== 'welcome') return executor?.receive(message);
  startExecutor(message.application, driver!, required(ENV.secret)).then((started) => (executor = started), fail);
}

/** Lets the running tasks finish. */
async function leave(): Promise<void> {
  if (!executor) return exit();
  driver!.send({ type: 'leaving' });
  do await delay(IDLE_CHECK_MS);
  while (!executor.isIdle);
  driver!.close();
}

process.on('SIGTERM', leave);
// In a local cluster the driver is the parent: it hears Ctrl-C too, and this channel closes when it dies.
process.on('SIGINT', () => {});
process.on('disconnect', exit);
try {
  driver = await dialDriver(required(ENV.driverUrl), required(ENV.secret));
  driver.listen(receive, exit);
} catch (error) {
  fail(error);
}
