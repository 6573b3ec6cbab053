import { travelsByName } from '../closure/by-name.js';
import { BrazierError } from '../errors.js';
import { stringifyJson } from '../formats/json/stringify.js';
import { runningTask } from '../task/running-task.js';

const CHUNK_LENGTH = 64 * 1024;
const MAX_STDERR_LENGTH = 2000;

/** Gives the lines that a program prints when it is fed the records. */
export async function* pipeThrough(
  records: Iterable<unknown>,
  [program, ...args]: readonly string[],
  env: Record<string, string>,
): AsyncGenerator<string> {
  // These are loaded here, as few programs pipe and all would pay for it at their start.
  const { spawn } = await import('node:child_process');
  const { createInterface } = await import('node:readline');
  const { signal } = runningTask()!;
  const child = spawn(program, args, { env: { ...process.env, ...env }, signal, killSignal: 'SIGKILL' });
  const ended = new Promise<string | undefined>((resolve) => {
    child.on('error', (error) => resolve(`could not be run (${error.message})`));
    child.on('close', (code, by) => resolve(code === 0 ? undefined : `exited with status ${code ?? by}`));
  });
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR_LENGTH);
  });
  let inputFailure: { error: unknown } | undefined;
  const fed = feed(records, child.stdin).catch((error: unknown) => {
    inputFailure = { error };
    child.kill('SIGKILL');
    child.stdin.destroy();
  });
  try {
    yield* createInterface({ input: child.stdout, crlfDelay: Infinity });
    const problem = await ended;
    await fed;
    if (inputFailure) throw inputFailure.error;
    const command = [program, ...args].join(' ');
    if (problem) throw new BrazierError('PIPE_FAILED', `Subprocess ${problem}: ${command}\n${stderr}`.trim());
  } finally {
    child.stdin.destroy();
    child.kill('SIGKILL');
  }
}

/** A program such as `head` may end without reading it all, which is no failure. */
async function feed(records: Iterable<unknown>, stdin: NodeJS.WritableStream): Promise<void> {
  stdin.on('error', () => {});
  const write = (text: string) => new Promise<boolean>((resolve) => stdin.write(text, (error) => resolve(!error)));
  let chunk = '';
  for (const record of records) {
    chunk += `${typeof record === 'object' ? stringifyJson(record) : String(record)}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    const isStillRead = await write(chunk);
    if (!isStillRead) return;
    chunk = '';
  }
  stdin.end(chunk);
}

travelsByName(import.meta.url, { pipeThrough });
