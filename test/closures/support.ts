import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { BRAZIER, folderOf, ROOT, start } from '../support/command.js';
import { startRedis } from '../support/redis.js';

/** Set this variable to the path of another Node, to run the programs of these tests under it. */
export const NODE = process.env.BRAZIER_TEST_NODE ?? process.execPath;

/** Starts a Redis for the test file, and returns the options of `brazier run` and the settings for each master. */
export async function bothMasters() {
  const redis = await startRedis();
  afterAll(() => redis.stop());
  const conf = { 'spark.redis.url': redis.url };
  return [
    { master: 'local[2]', conf: {}, args: ['--master', 'local[2]'] },
    {
      master: 'local-cluster[2,1,512]',
      conf,
      args: ['--master', 'local-cluster[2,1,512]', '--conf', `spark.redis.url=${redis.url}`],
    },
  ];
}

/** Returns a folder that holds the files, and in which Brazier and the packages are installed. */
export function projectOf(files, packages = []) {
  const folder = folderOf(files);
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/brazier'));
  for (const name of packages) symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  return folder;
}

export function node(args, options = {}) {
  return start(NODE, args, options).ended;
}

export function brazierRun(cwd, ...args) {
  return node([BRAZIER, 'run', ...args], { cwd });
}
