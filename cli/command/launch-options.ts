import { InvalidArgumentError, Option, type Command } from 'commander';
import { BrazierError } from '../../runtime/shared/errors.js';
import { ENV } from '../../runtime/shared/settings/environment.js';

export interface LaunchOptions {
  master?: string;
  conf?: string[];
}

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, `${description} (repeatable)`).argParser((value, all?: string[]) => [...(all ?? []), value]);
}

export function confOption(): Option {
  return repeatable('--conf <name=value>', 'a setting, such as spark.executor.memory=2g');
}

export function addLaunchOptions(command: Command): Command {
  return command
    .option('--master <url>', 'where tasks run: local[N] or local-cluster[EXECUTORS,CORES,MB]')
    .addOption(confOption());
}

export function parseAssignments(flag: string, assignments: string[] = []): Record<string, string> {
  const entries = assignments.map((assignment) => {
    const equals = assignment.indexOf('=');
    if (equals < 1) throw new BrazierError('INVALID_ARGUMENT', `${flag} takes NAME=VALUE, not "${assignment}".`);
    return [assignment.slice(0, equals), assignment.slice(equals + 1)] as const;
  });
  return Object.fromEntries(entries);
}

/** Takes --master and --conf out of what follows the file, up to a `--`. The rest is the program's. */
export function splitArguments(words: string[], given: LaunchOptions): { options: LaunchOptions; args: string[] } {
  const options = { master: given.master, conf: [...(given.conf ?? [])] };
  const args: string[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    const [, flag, attached] = /^--(master|conf)(?:=(.*))?$/s.exec(word) ?? [];
    if (flag === undefined) {
      args.push(word);
      continue;
    }
    const value = attached ?? rest.shift();
    if (value === undefined) throw new BrazierError('INVALID_ARGUMENT', `--${flag} needs a value.`);
    if (flag === 'master') options.master = value;
    else options.conf.push(value);
  }
  return { options, args: [...args, ...rest] };
}

/** Leaves the options where every SparkContext of this process finds them. */
export function applyLaunchOptions({ master, conf = [] }: LaunchOptions, env: NodeJS.ProcessEnv): void {
  if (master !== undefined) env[ENV.master] = master;
  if (conf.length === 0) return;
  const inherited = JSON.parse(env[ENV.conf] ?? '{}') as object;
  env[ENV.conf] = JSON.stringify({ ...inherited, ...parseAssignments('--conf', conf) });
}

export function wholeNumber(given: string): string {
  if (/^\d+$/.test(given)) return given;
  throw new InvalidArgumentError('It must be a whole number.');
}
