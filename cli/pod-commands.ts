// These commands are for the pods that the chart and the operator make, so the help hides them.
import type { Command } from 'commander';
import { ENV } from '../runtime/shared/settings/environment.js';

export function addPodCommands(brazier: Command): void {
  const command = (usage: string) => brazier.command(usage, { hidden: true });

  command('operator').action(async () => {
    const { runOperator } = await import('../operator/main.js');
    await runOperator();
  });

  command('executor').action(async () => {
    await unpackProgramOfPod();
    await import('../runtime/executor/backend.js');
  });

  command('shell-driver <idle-seconds>').action(async (idleSeconds: string) => {
    const { dirname } = await import('node:path');
    const main = await unpackProgramOfPod();
    if (main) process.chdir(dirname(main));
    const { shell } = await import('./shell/shell.js');
    await shell({ idleSeconds: Number(idleSeconds) });
  });

  command('keep-previous-redis <name>').action(async (name: string) => {
    const { keepPreviousRedis } = await import('../operator/redis/keep-previous.js');
    await keepPreviousRedis(name);
  });

  // The operator runs this in an application's image, to tell it from one of release 0.1.0.
  command('supports-tls').action(() => {});
}

/** Tasks name files by their paths on the driver, so every pod unpacks the same archive. Resolves to its main file. */
async function unpackProgramOfPod(): Promise<string | undefined> {
  const program = process.env[ENV.program];
  if (!program?.endsWith('.tgz')) return undefined;
  const { unpackProgram } = await import('./program/archive.js');
  return unpackProgram(program);
}
