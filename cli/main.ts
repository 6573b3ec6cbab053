#!/usr/bin/env node
// Each command is loaded when it is called, so that `brazier run` starts quickly.
import { Command } from 'commander';
import { hasCode } from '../runtime/errors.js';
import { exitWithFailure } from './failure.js';
import { addKubernetesCommands } from './kubernetes/commands.js';
import type { HistoryOptions } from './history.js';
import { addLaunchOptions, confOption, wholeNumber, type LaunchOptions } from './launch-options.js';
import { version } from './own-package.js';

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

addLaunchOptions(brazier.command('shell'))
  .description('start a TypeScript prompt with a SparkContext named sc')
  .action(async (options: LaunchOptions) => {
    const { shell } = await import('./shell/shell.js');
    await shell(options);
  });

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

brazier.command('executor', { hidden: true }).action(async () => {
  const { runExecutor } = await import('./executor.js');
  await runExecutor();
});

brazier.command('operator', { hidden: true }).action(async () => {
  const { runOperator } = await import('../operator/main.js');
  await runOperator();
});

// A reader such as `head` may stop early, which is no failure of a command that only prints.
brazier.hook('preAction', (_root, command) => {
  if (!['logs', 'status'].includes(command.name())) return;
  process.stdout.on('error', (error) => (hasCode(error, 'EPIPE') ? process.exit() : exitWithFailure(error)));
});

await brazier.parseAsync().catch(exitWithFailure);
