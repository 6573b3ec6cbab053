import { Option, type Command } from 'commander';
import { BrazierError } from '../../runtime/shared/errors.js';
import { confOption, repeatable, wholeNumber } from '../command/launch-options.js';
import type { ClusterOptions } from './cluster.js';
import type { LogsOptions } from './logs.js';
import type { StatusOptions } from './status.js';
import type { SubmitOptions } from './submit.js';
import type { UiOptions } from './ui.js';

function addClusterOptions(command: Command): Command {
  return command
    .option('-n, --namespace <name>', "the namespace, by default the context's")
    .option('--context <name>', 'the context of the kubeconfig')
    .option('--kubeconfig <file>', 'the kubeconfig, by default $KUBECONFIG or ~/.kube/config');
}

function addSubmitOptions(command: Command): Command {
  return command
    .option('-f, --filename <manifest>', 'a BrazierApplication to start from')
    .option('--name <name>', "the application's name; if it is running already, attach to it")
    .option('--image <image>', "the pods' image, by default the chart's")
    .addOption(repeatable('--env <name=value>', 'a variable of the driver and executors'))
    .addOption(repeatable('--include <file>', 'a data file to pack with the program'))
    .option('--detach', "print the application's name and do not wait")
    .option('--dry-run', 'print the manifests and create nothing');
}

export function addClusterShellOptions(shell: Command): Command {
  shell
    .addOption(new Option('--cluster', 'run the shell on Kubernetes; the options below need this').conflicts('master'))
    .option('--idle-timeout <seconds>', 'end the shell after this long without input, by default 1800', wholeNumber);
  return addSubmitOptions(addClusterOptions(shell));
}

/** Without --cluster, an option such as --namespace would be ignored, and the shell would silently run here. */
export function checkShellOptions(options: { cluster?: boolean }): void {
  const forCluster = Object.keys(options).some((name) => name !== 'master' && name !== 'conf');
  if (forCluster && !options.cluster) {
    throw new BrazierError('INVALID_ARGUMENT', 'A shell takes only --master and --conf, unless you add --cluster.');
  }
}

export function addKubernetesCommands(brazier: Command): void {
  const command = (name: string, description: string) =>
    addClusterOptions(brazier.command(name).description(description));

  addSubmitOptions(command('submit', 'run a program on Kubernetes, print its log and exit with its result'))
    .argument('[file]', 'the program, unless the manifest of -f names one')
    .argument('[args...]', "the program's arguments; put -- first")
    .addOption(confOption())
    .action(async (file: string | undefined, args: string[], options: SubmitOptions) => {
      const { submit } = await import('./submit.js');
      process.exitCode = await submit(...fileAndArguments(file, args), options);
    });

  command('status', 'describe an application, or list them all')
    .argument('[name]', 'the application')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, options: StatusOptions) => {
      const { status } = await import('./status.js');
      await status(name, options);
    });

  command('logs', "print the log of an application's driver")
    .argument('<name>', 'the application')
    .option('-f, --follow', 'keep printing, through later attempts, until the application ends')
    .option('--executor <id>', "print this executor's log instead", wholeNumber)
    .action(async (name: string, options: LogsOptions) => {
      const { logs } = await import('./logs.js');
      await logs(name, options);
    });

  command('ui', "forward a local port to an application's Web UI")
    .argument('<name>', 'the application')
    .option('--port <number>', 'the local port, by default a free one', wholeNumber)
    .action(async (name: string, options: UiOptions) => {
      const { ui } = await import('./ui.js');
      await ui(name, options);
    });

  command('delete', 'stop applications, and remove them with their pods and data')
    .argument('<names...>', 'the applications')
    .action(async (names: string[], options: ClusterOptions) => {
      const { deleteApplications } = await import('./delete.js');
      await deleteApplications(names, options);
    });
}

/** A word after `--` is never the program. */
function fileAndArguments(first: string | undefined, rest: string[]): [string | undefined, string[]] {
  const dashes = process.argv.indexOf('--');
  const wordsAfter = dashes < 0 ? 0 : process.argv.length - dashes - 1;
  return first !== undefined && wordsAfter > rest.length ? [undefined, [first, ...rest]] : [first, rest];
}
