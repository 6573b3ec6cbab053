import { execFile } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

const POLL_MS = 200;

/** Resolves to the command's standard output. A failure's message holds what it said. */
export function output(command, args, { input, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = execFile(command, args, { maxBuffer: 2 ** 28, ...options }, (error, stdout) => {
      if (error) reject(Object.assign(error, { message: error.message + stdout.slice(-4000) }));
      else resolve(stdout);
    });
    // A command that fails early does not read its input, and says why itself.
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Resolves to the first truthy result of `check`. Until the time is up, an error counts as "not yet". */
export async function waitFor(what, check, timeoutMs = 180_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let failure = '';
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      failure = ` ${error.message}`;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.${failure}`);
    await delay(POLL_MS);
  }
}
