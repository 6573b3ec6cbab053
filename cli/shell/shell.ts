import { inspect } from 'node:util';
import * as brazier from '../../runtime/index.js';
import { describeFailure } from '../failure.js';
import { applyLaunchOptions, type LaunchOptions } from '../launch-options.js';
import { version } from '../own-package.js';
import { installLoader } from '../program/loader.js';
import { complete } from './completion.js';
import { compileEntry } from './entry.js';
import { Scope } from './scope.js';
import { Terminal } from './terminal.js';

const PROMPT = 'brazier> ';
const CONTINUATION_PROMPT = '     ... ';
/** A link of a chain, or a clause that can begin no statement. */
const CONTINUATION = /^\s*(\??\.(?!(exit|help)\s*$)[a-zA-Z]|(else|catch|finally)\b)/;
const HELP = `Type TypeScript, with await for an action: await sc.range(0, 10).count()
Tab completes a name. Ctrl-C cancels the running jobs, or clears the line. Ctrl-D or .exit leaves.`;

export async function shell(options: LaunchOptions): Promise<never> {
  applyLaunchOptions(options, process.env);
  await installLoader();
  const sc = await brazier.SparkContext.create({ appName: 'shell' });
  const succeeded = await new Shell(sc).readAndRun();
  await sc.stop();
  process.exit(succeeded ? 0 : 1);
}

class Shell {
  private readonly scope = new Scope(process.cwd());
  private readonly terminal = new Terminal(
    (line) => complete(line, this.scope),
    () => this.interrupt(),
  );
  private lines: string[] = [];
  private entries = 0;
  private abandonEntry: ((reason: unknown) => void) | undefined;

  constructor(private readonly sc: brazier.SparkContext) {
    for (const [name, value] of Object.entries({ ...brazier, sc })) this.scope.define(name, value);
  }

  /** Piped input is a script, so it stops at its first failure. */
  async readAndRun(): Promise<boolean> {
    if (this.terminal.isInteractive) this.greet();
    for (;;) {
      const line = await this.terminal.readLine(this.lines.length ? CONTINUATION_PROMPT : PROMPT);
      if (line === undefined || line.trim() === '.exit') break;
      if (line.trim() === '.help' && this.lines.length === 0) {
        console.log(HELP);
        continue;
      }
      this.lines.push(line);
      if (CONTINUATION.test(this.terminal.peekAtCode() ?? '')) continue;
      if (!(await this.runIfWhole()) && !this.terminal.isInteractive) return false;
    }
    this.terminal.close();
    if (this.lines.length === 0 || this.terminal.isInteractive) return true;
    console.error('The input ends in the middle of a statement.');
    return false;
  }

  private greet(): void {
    console.log(`Brazier ${version()}. The SparkContext is sc (${this.sc.master}). Ctrl-D leaves.`);
    process.on('uncaughtException', (error) => console.error(describeFailure(error)));
  }

  private async runIfWhole(): Promise<boolean> {
    try {
      const entry = compileEntry(this.lines.join('\n'), `entry-${this.entries + 1}`);
      if (!entry) return true;
      this.entries++;
      const value = await new Promise((resolve, reject) => {
        this.abandonEntry = reject;
        this.scope.run(entry).then(resolve, reject);
      });
      if (value !== undefined) console.log(inspect(value, { depth: 4, colors: process.stdout.hasColors?.() }));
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
