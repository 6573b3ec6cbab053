import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BrazierError } from '../runtime/shared/errors.js';
import { realPathOf } from '../runtime/shared/program/files.js';
import { exitWithFailure } from './command/failure.js';
import { applyLaunchOptions, splitArguments, type LaunchOptions } from './command/launch-options.js';
import { installLoader } from '../runtime/shared/program/loader.js';
import { checkProgramName } from './program/name.js';

export async function run(file: string, words: string[], given: LaunchOptions): Promise<void> {
  const { options, args } = splitArguments(words, given);
  applyLaunchOptions(options, process.env);
  const main = await mainFileOf(file);
  process.argv = [process.execPath, main, ...args];
  // The runtime comes first, because every import is slower once it passes through the loader's hooks.
  await import('../runtime/index.js');
  await installLoader();
  process.on('uncaughtException', (error) => {
    const programHandlesIt = process.listenerCount('uncaughtException') > 1;
    if (!programHandlesIt) exitWithFailure(error);
  });
  await import(pathToFileURL(main).href);
}

async function mainFileOf(file: string): Promise<string> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new BrazierError('NO_PROGRAM', `There is no file ${file} to run.`);
  }
  if (file.endsWith('.tgz')) {
    const { unpackProgram } = await import('./program/archive.js');
    return unpackProgram(file);
  }
  const main = realPathOf(file);
  // Node runs a script whose name has no ending.
  if (extname(main) !== '') checkProgramName(main);
  return main;
}
