import { realpathSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { BrazierError } from '../runtime/errors.js';
import { exitWithFailure } from './failure.js';
import { applyLaunchOptions, splitArguments, type LaunchOptions } from './launch-options.js';
import { installLoader } from './program/loader.js';

export async function run(file: string, words: string[], given: LaunchOptions): Promise<void> {
  const { options, args } = splitArguments(words, given);
  applyLaunchOptions(options, process.env);
  const main = await mainFileOf(file);
  process.argv = [process.execPath, main, ...args];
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
  if (!file.endsWith('.tgz')) return realpathSync(file);
  const { unpackProgram } = await import('./program/archive.js');
  return unpackProgram(file);
}
