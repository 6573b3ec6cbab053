import { createRequire } from 'node:module';
import { availableParallelism, userInfo } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { hideArguments, hideSetting } from '../../shared/log/secrets.js';
import { ENV, LOOPBACK } from '../../shared/settings/environment.js';
import type { Setting } from '../../shared/settings/kinds.js';
import { definitions, type Settings } from '../../shared/settings/settings.js';
import { MIB } from '../../shared/settings/units.js';
import type { Environment } from '../events/events.js';

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A pod's user id often has no name.
    return String(process.getuid?.());
  }
}

/** Formats a parsed value so that it can be given as the setting again, with a unit for a size or a time. */
function formatSetting(value: unknown, { schema }: Setting<unknown>): string {
  if (typeof value !== 'number') return typeof value === 'object' ? JSON.stringify(value) : String(value);
  const spellings = [`${value / 1024 / MIB}g`, `${value / MIB}m`, `${value / 1000}s`, `${value}ms`, `${value}b`];
  return (
    spellings.find((text) => /^[1-9]\d*[a-z]+$/.test(text) && schema.safeParse(text).data === value) ?? String(value)
  );
}

export function describeEnvironment(settings: Settings): Environment {
  const described: Environment['settings'] = [];
  for (const [name, setting] of Object.entries<Setting<unknown>>(definitions)) {
    const value = settings[name as keyof Settings];
    if (value === undefined) continue;
    const { schema, fallback } = setting;
    const isDefault = fallback !== undefined && isDeepStrictEqual(value, schema.parse(fallback));
    described.push([name, hideSetting(name, isDefault ? String(fallback) : formatSetting(value, setting)), isDefault]);
  }
  const { version } = createRequire(import.meta.url)('brazier/package.json') as { version: string };
  return {
    user: userName(),
    runtime: [
      ['brazier.version', version],
      ['node.version', process.version],
      ['node.path', process.execPath],
      ['v8.version', process.versions.v8],
      ['os.name', process.platform],
      ['os.arch', process.arch],
      ['os.cores', String(availableParallelism())],
      ['driver.host', process.env[ENV.host] ?? LOOPBACK],
      ['program', process.argv[1] ?? ''],
    ],
    settings: described.sort(([a], [b]) => (a < b ? -1 : 1)),
    arguments: hideArguments(process.argv.slice(2)),
  };
}
