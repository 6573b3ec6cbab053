// These functions let each npm script run on a fresh clone, so they use only Node's builtins.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const VITEST = join(ROOT, 'node_modules/vitest/vitest.mjs');
/** This keeps standard output free for the command's result. */
const TO_STDERR = { stdio: ['ignore', process.stderr, process.stderr] };

/** Runs a command, and resolves to its exit code. */
export async function run(command, args, options = {}) {
  const child = spawn(command, args, { cwd: ROOT, stdio: 'inherit', ...options });
  // The child hears Ctrl-C itself. Outliving it lets the caller clean up.
  const wait = () => {};
  const passOn = (signal) => child.kill(signal);
  process.on('SIGINT', wait).on('SIGTERM', passOn);
  const [code] = await once(child, 'exit');
  process.off('SIGINT', wait).off('SIGTERM', passOn);
  return code ?? 1;
}

export function node(args, options) {
  return run(process.execPath, args, options);
}

/** Waits for all the steps, and ends this process if one failed. */
export async function exitOnFailure(...steps) {
  const failure = (await Promise.all(steps)).find((code) => code !== 0);
  if (failure) process.exit(failure);
}

/** Installs the packages, unless they match the lock file, and compiles the source without checking its types. */
export async function installAndBuild() {
  if (!isInstalled()) {
    await exitOnFailure(run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], TO_STDERR));
  }
  await exitOnFailure(node(['scripts/build.mjs', '--no-types'], TO_STDERR));
}

function isInstalled() {
  const packagesOf = (file) => JSON.parse(readFileSync(join(ROOT, file), 'utf8')).packages;
  if (!existsSync(join(ROOT, 'node_modules/.package-lock.json'))) return false;
  const installed = packagesOf('node_modules/.package-lock.json');
  return Object.entries(packagesOf('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

/** This is where npm was called. npm runs scripts in the package's folder instead. */
export const CALLERS_FOLDER = process.env.INIT_CWD ?? process.cwd();
