import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import { parseMaster, type Master } from '../cluster/master.js';
import { BrazierError } from '../../shared/errors.js';
import { checkOptions } from '../arguments.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';
import { ENV } from '../../shared/settings/environment.js';
import { parseSettings, type Conf, type Settings } from '../../shared/settings/settings.js';
import { DEFAULT_EXECUTOR_MEMORY, memoryLayout } from '../../shared/memory/memory-layout.js';

export interface SparkContextOptions {
  /** By default, this is the name of the program's file. */
  appName?: string;
  /** The master says where executors run, and is `local[*]` by default. The master of a pod, or of `brazier run --master`, outranks it. */
  master?: string;
  /** These are settings by their Spark names, such as `spark.task.maxFailures`. */
  conf?: Conf;
}

export interface Configuration {
  application: ApplicationInfo;
  master: Master;
}

export function configure(options: SparkContextOptions, env: NodeJS.ProcessEnv): Configuration {
  checkOptions('SparkContext.create', options, ['appName', 'master', 'conf']);
  const given = Object.entries(options.conf ?? {}).filter(([, value]) => value !== undefined);
  const settings = parseSettings({ ...(JSON.parse(env[ENV.conf] ?? '{}') as Conf), ...Object.fromEntries(given) });
  settings['spark.master'] = env[ENV.master] ?? options.master ?? settings['spark.master'] ?? 'local[*]';
  settings['spark.app.name'] = options.appName ?? settings['spark.app.name'] ?? basename(process.argv[1] ?? 'brazier');
  settings['spark.redis.url'] = env[ENV.redisUrl] ?? settings['spark.redis.url'];
  const master = parseMaster(settings['spark.master']);
  fitToMaster(settings, master);
  memoryLayout(settings, master.cores);
  const application = {
    applicationId: env[ENV.applicationId] ?? `local-${Date.now()}-${randomBytes(4).toString('hex')}`,
    appName: settings['spark.app.name'],
    attempt: Number(env[ENV.attempt] ?? 1),
    settings,
  };
  return { application, master };
}

function fitToMaster(settings: Settings, master: Master): void {
  if (master.kind === 'local') {
    settings['spark.executor.memory'] ??= DEFAULT_EXECUTOR_MEMORY * master.cores;
    settings['spark.task.maxFailures'] = master.maxFailures ?? settings['spark.task.maxFailures'];
  }
  if (master.kind === 'local-cluster') {
    settings['spark.executor.memory'] = Math.min(master.memory, settings['spark.executor.memory'] ?? Infinity);
    if (settings['spark.redis.url'] === undefined) {
      throw new BrazierError('INVALID_SETTING', 'local-cluster shuffles through Redis: set spark.redis.url.');
    }
  }
}
