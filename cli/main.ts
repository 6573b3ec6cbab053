#!/usr/bin/env node
// Each command is loaded when it is called, so that `brazier run` starts quickly.
import { Command } from 'commander';
import { hasCode } from '../runtime/shared/errors.js';
import { exitWithFailure } from './command/failure.js';
import { addClusterShellOptions, addKubernetesCommands, checkShellOptions } from './kubernetes/commands.js';
import type { ClusterShellOptions } from './kubernetes/shell.js';
import { addPodCommands } from './pod-commands.js';
import type { HistoryOptions } from './history.js';
import { addLaunchOptions, confOption, wholeNumber, type LaunchOptions } from './command/launch-options.js';
import { version } from './command/own-package.js';
import { addSqlCommand } from './sql/command.js';

const brazier = new Command('brazier')
  .description("Spark's execution model for TypeScript, native to Kubernetes")
  .version(version())
  .enablePositionalOptions();

addLaunchOptions(brazier.command('run'))
  .description('run a TypeScript or JavaScript program')
  .argument('<file>', 'the program')
  .argument('[args...]', "the program's arguments; put -- first if they include --master or --conf")
  .passThroughOptions()
  .action(async (file: string, args: string[], options: LaunchOptions) => {
    const { run } = await import('./run.js');
    await run(file, args, options);
  });

addClusterShellOptions(addLaunchOptions(brazier.command('shell')))
  .description('start a TypeScript prompt with a SparkContext named sc and a SparkSession named spark')
  .action(async (options: LaunchOptions & ClusterShellOptions & { cluster?: boolean }) => {
    checkShellOptions(options);
    if (options.cluster) {
      const { clusterShell } = await import('./kubernetes/shell.js');
      process.exitCode = await clusterShell(options);
      return;
    }
    const { shell } = await import('./shell/shell.js');
    await shell(options);
  });

addSqlCommand(brazier);
addKubernetesCommands(brazier);

brazier
  .command('history')
  .description('serve the Web UI of finished and crashed applications, from their event logs')
  .argument('[dir]', 'a folder or an s3:// URL (default: spark.eventLog.dir)')
  .option('--port <port>', 'the port to listen on, or the next free one', wholeNumber, '18080')
  .addOption(confOption())
  .action(async (dir: string | undefined, options: HistoryOptions) => {
    const { history } = await import('./history.js');
    await history(dir, options);
  });

brazier
  .command('recover')
  .description('take back or finish a save that was cut short, and remove its staged files')
  .argument('<path>', 'the output folder, local or s3://')
  .addOption(confOption())
  .action(async (path: string, options: LaunchOptions) => {
    const { recover } = await import('./recover.js');
    await recover(path, options);
  });

addPodCommands(brazier);

// This comes after the commands, which would otherwise inherit it.
brazier.showHelpAfterError('To run a program, use: brazier run FILE. For the other commands, see: brazier --help');

// A reader such as `head` may stop early, which is no failure of a command that only prints.
brazier.hook('preAction', (_root, command) => {
  if (!['logs', 'sql', 'status'].includes(command.name())) return;
  process.stdout.on('error', (error) => (hasCode(error, 'EPIPE') ? process.exit() : exitWithFailure(error)));
});

await brazier.parseAsync().catch(exitWithFailure);
