import { inspect } from 'node:util';
import * as brazier from '../../runtime/index.js';
import * as sql from '../../runtime/sql.js';
import { describeFailure } from '../command/failure.js';
import { applyLaunchOptions, type LaunchOptions } from '../command/launch-options.js';
import { version } from '../command/own-package.js';
import { installLoader } from '../../runtime/shared/program/loader.js';
import { complete } from './completion.js';
import { compileEntry } from './entry.js';
import { Scope } from './scope.js';
import { Terminal } from './terminal.js';

const PROMPT = 'brazier> ';
const CONTINUATION_PROMPT = '     ... ';
/** A line goes on with the statement before it if it begins with a method call, `else`, `catch` or `finally`. */
const CONTINUATION = /^\s*(\??\.(?!(exit|help)\s*$)[a-zA-Z]|(else|catch|finally)\b)/;
const HELP = `Type TypeScript, with await for an action: await sc.range(0, 10).count()
A DataFrame is printed as a table: spark.range(3)
Tab completes a name. Ctrl-C cancels the running jobs, or clears the line. Ctrl-D or .exit leaves.`;

interface ShellOptions extends LaunchOptions {
  /** The shell ends once it has waited this long for a line. A shell on a cluster must not hold its pods for ever. */
  idleSeconds?: number;
}

export async function shell(options: ShellOptions): Promise<never> {
  applyLaunchOptions(options, process.env);
  await installLoader();
  const spark = await sql.SparkSession.create({ appName: 'shell' });
  const succeeded = await new Shell(spark, options.idleSeconds).readAndRun();
  await spark.stop();
  process.exit(succeeded ? 0 : 1);
}

/** Gives what the shell prints for a value. For a DataFrame, that takes a query. */
async function textOf(value: unknown): Promise<string | undefined> {
  if (value === undefined) return undefined;
  if (value instanceof sql.DataFrame) return value.showString();
  return inspect(value, { depth: 4, colors: process.stdout.hasColors?.() });
}

class Shell {
  private readonly sc: brazier.SparkContext;
  private readonly scope = new Scope(process.cwd());
  private readonly terminal = new Terminal(
    (line) => complete(line, this.scope),
    () => this.interrupt(),
  );
  private lines: string[] = [];
  private entryCount = 0;
  /** While an entry runs, this stops the shell from waiting for it. */
  private abandonEntry: ((reason: unknown) => void) | undefined;

  constructor(
    spark: sql.SparkSession,
    private readonly idleSeconds?: number,
  ) {
    this.sc = spark.sparkContext;
    // A SQL function such as `isNaN` must not hide JavaScript's own.
    const sqlExports = Object.fromEntries(Object.entries(sql).filter(([name]) => !(name in globalThis)));
    const variables = { ...sqlExports, ...brazier, sc: this.sc, spark };
    for (const [name, value] of Object.entries(variables)) this.scope.define(name, value);
  }

  /** Piped input is a script, so it stops at its first failure. */
  async readAndRun(): Promise<boolean> {
    if (this.terminal.isInteractive) this.greet();
    for (;;) {
      const line = await this.readLine();
      // Ctrl-D leaves the cursor after the prompt, where the user's own shell would go on.
      if (line === undefined && this.terminal.isInteractive) console.log();
      if (line === undefined || line.trim() === '.exit') break;
      if (line.trim() === '.help' && this.lines.length === 0) {
        console.log(HELP);
        continue;
      }
      this.lines.push(line);
      if (CONTINUATION.test(this.terminal.peekAtCode() ?? '')) continue;
      const succeeded = await this.runIfComplete();
      if (!succeeded && !this.terminal.isInteractive) return false;
    }
    this.terminal.close();
    if (this.lines.length === 0 || this.terminal.isInteractive) return true;
    console.error('The input ends in the middle of a statement.');
    return false;
  }

  private async readLine(): Promise<string | undefined> {
    const end = () => {
      console.error(`\nThe shell ends, as it has had no input for ${this.idleSeconds} seconds.`);
      this.terminal.close();
    };
    const timer = this.idleSeconds === undefined ? undefined : setTimeout(end, this.idleSeconds * 1000);
    const line = await this.terminal.readLine(this.lines.length ? CONTINUATION_PROMPT : PROMPT);
    clearTimeout(timer);
    return line;
  }

  private greet(): void {
    console.log(`Brazier ${version()}. sc and spark run on ${this.sc.master}. Ctrl-D leaves.`);
    process.on('uncaughtException', (error) => console.error(describeFailure(error)));
  }

  /** Runs the lines so far, unless they end within a statement. It gives false if they fail. */
  private async runIfComplete(): Promise<boolean> {
    try {
      const entry = compileEntry(this.lines.join('\n'), `entry-${this.entryCount + 1}`);
      if (!entry) return true;
      this.entryCount++;
      const text = await new Promise<string | undefined>((resolve, reject) => {
        this.abandonEntry = reject;
        this.scope.run(entry).then(textOf).then(resolve, reject);
      });
      if (text !== undefined) console.log(text);
      this.lines = [];
      return true;
    } catch (error) {
      console.error(describeFailure(error));
      this.lines = [];
      return false;
    } finally {
      this.abandonEntry = undefined;
    }
  }

  private interrupt(): void {
    this.lines = [];
    if (!this.abandonEntry) return this.terminal.show(PROMPT);
    this.abandonEntry('Interrupted.');
    this.sc.cancelAllJobs();
  }
}
