import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { program } from '../../scripts/programs.mjs';
import { BRAZIER, isRunning } from './command.js';

export const PATIENCE = { timeout: 60_000, interval: 25 };

/** Runs `brazier` on a pseudo-terminal, in a tmux server of its own. */
export function openTerminal(folder, ...args) {
  const tmux = (...words) => {
    const options = { cwd: folder, env: { ...process.env, HOME: folder }, encoding: 'utf8' };
    return execFileSync(program('tmux'), ['-u', '-S', join(folder, 'tmux'), '-f', '/dev/null', ...words], options);
  };
  const script = '"$0" "$@"; echo "exit code $?"; read line';
  tmux('new-session', '-d', '-x', '200', '-y', '200', 'sh', '-c', script, process.execPath, BRAZIER, ...args);
  let isOpen = true;
  const close = () => {
    if (isOpen) tmux('kill-server');
    isOpen = false;
  };
  onTestFinished(close);
  const screen = () => tmux('capture-pane', '-p').trimEnd();
  return {
    close,
    screen,
    shows: (pattern) => expect.poll(screen, PATIENCE).toMatch(pattern),
    resize: (columns) => tmux('resize-window', '-x', String(columns)),
    press: (...keys) => tmux('send-keys', ...keys),
  };
}

/** Waits for a process that a closed terminal has left behind, and kills it if it does not end. */
export async function endOf(pid) {
  expect(pid, 'a process id that was misread would seem to have ended').toBeGreaterThan(0);
  onTestFinished(() => {
    if (isRunning(pid)) process.kill(pid, 'SIGKILL');
  });
  await expect.poll(() => isRunning(pid), PATIENCE).toBe(false);
}
