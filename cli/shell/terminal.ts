import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface, type Completer, type Interface } from 'node:readline';

const HISTORY_FILE = join(homedir(), '.brazier_history');
const HISTORY_SIZE = 1000;

/** A Terminal gives lines as they are typed, pasted or piped. Those that come while an entry runs are queued. */
export class Terminal {
  readonly isInteractive = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  private readonly readline: Interface;
  private readonly queued: string[] = [];
  private closed = false;
  private wake = () => {};

  constructor(completer: Completer, onInterrupt: () => void) {
    const interactive = this.isInteractive && { output: process.stdout, completer, history: readHistory() };
    this.readline = createInterface({ input: process.stdin, historySize: HISTORY_SIZE, ...interactive });
    this.readline.on('history', saveHistory);
    this.readline.on('line', (line) => {
      this.queued.push(line);
      this.wake();
    });
    this.readline.on('close', () => {
      this.closed = true;
      this.wake();
    });
    this.readline.on('SIGINT', () => {
      this.queued.length = 0;
      // These keys go to the end of the line, and clear it.
      this.readline.write(null, { ctrl: true, name: 'e' });
      this.readline.write(null, { ctrl: true, name: 'u' });
      onInterrupt();
    });
  }

  /** Gives undefined at the end of the input. */
  async readLine(prompt: string): Promise<string | undefined> {
    if (this.queued.length === 0 && !this.closed) {
      this.show(prompt);
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    this.readline.setPrompt('');
    return this.queued.shift();
  }

  /** Gives the next line that is not a comment, if it has come already. */
  peekAtCode(): string | undefined {
    return this.queued.find((line) => !/^\s*\/\//.test(line));
  }

  show(prompt: string): void {
    this.readline.setPrompt(prompt);
    if (this.isInteractive) this.readline.prompt(true);
  }

  close(): void {
    this.readline.close();
  }
}

function readHistory(): string[] {
  return existsSync(HISTORY_FILE) ? readFileSync(HISTORY_FILE, 'utf8').split('\n').filter(Boolean) : [];
}

function saveHistory(lines: string[]): void {
  try {
    writeFileSync(HISTORY_FILE, lines.join('\n'), { mode: 0o600 });
  } catch {
    // The home folder of a pod is read-only, and the shell works without a history.
  }
}
