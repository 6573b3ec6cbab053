import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BRAZIER = join(ROOT, 'dist/cli/main.js');

/** Put this before a command. Root reads and writes every folder, unless it gives up these capabilities. */
export const OBEYING_FILE_MODES =
  process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];

/** Starts a process that ends with the test. `output` grows as it writes, and `ended` adds its exit code. */
export function start(command, args, { input = undefined, env = {}, cwd = ROOT } = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.end(input);
  onTestFinished(() => void child.kill());
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export function brazier(args, options = {}) {
  return start(process.execPath, [BRAZIER, ...args], options).ended;
}

/** A process whose parent died may stay listed until something reaps it. */
export function isRunning(pid) {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}

/** Returns the lines that a process printed. If it failed, this throws with all its output. */
export async function linesOf(ended) {
  const { code, stdout, stderr } = await ended;
  if (code !== 0) throw new Error(`The exit code is ${code}.\n${stdout}\n${stderr}`);
  return stdout.split('\n').filter(Boolean);
}

/** Makes a folder outside the checkout that holds `files`, and is removed when the test ends. */
export function folderOf(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'brazier-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
