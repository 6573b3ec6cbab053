import { existsSync, readFileSync } from 'node:fs';
import type { Invocation } from '../../shared/plan/invocation.js';
import { ENV } from '../../shared/settings/environment.js';

const ENVIRONMENT_AT_START = '/proc/self/environ';
/** A launcher sets these for one process, and they must not reach another. */
const LAUNCHER_VARIABLES = new Set<string>(Object.values(ENV).filter((name) => name !== ENV.scheduledTime));

const initialVariables = readInitialVariables();
/** A name stays here after the program has restored it, because executors still have the changed value. */
const changedNames = new Set<string>();

export function currentInvocation(): Invocation {
  noteChangedVariables();
  return { argv: [...process.argv], variables: [...changedNames].map((name) => [name, process.env[name]]) };
}

export function noteChangedVariables(): void {
  const { env } = process;
  // This runs for each job, and `Object.keys` would look every variable up once more.
  for (const name of new Set([...Object.getOwnPropertyNames(env), ...initialVariables.keys()])) {
    if (env[name] !== initialVariables.get(name) && !LAUNCHER_VARIABLES.has(name)) changedNames.add(name);
  }
}

/**
 * A program may set variables before it imports Brazier, as `dotenv` does, and only Linux remembers what was there
 * before. Elsewhere all executors are local, and inherit such variables.
 */
function readInitialVariables(): Map<string, string | undefined> {
  if (!existsSync(ENVIRONMENT_AT_START)) return new Map(Object.entries(process.env));
  const entries = readFileSync(ENVIRONMENT_AT_START, 'utf8').split('\0');
  const assignments = entries.filter((entry) => entry.indexOf('=') > 0);
  return new Map(assignments.map((entry) => [entry.slice(0, entry.indexOf('=')), entry.slice(entry.indexOf('=') + 1)]));
}
