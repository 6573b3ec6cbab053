import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brazier, folderOf } from '../support/command.js';
import { endOf, openTerminal } from '../support/terminal.js';

// The last task waits for the file `go`, and longer than a stage runs before it has a bar.
const PROGRAM = `
  import { existsSync } from 'node:fs';
  import { SparkContext } from 'brazier';
  const sc = await SparkContext.create({ master: 'local[2]', conf: { 'spark.ui.enabled': false } });
  await sc.range(0, 4, 1, 4).foreach((n) => {
    if (n < 3) return;
    const began = Date.now();
    while (!existsSync('go') || Date.now() < began + 1000);
    console.log('from a task');
  });
  console.log('done');
  await sc.stop();`;

test('a terminal shows the progress of a stage, and keeps no trace of it', async () => {
  const folder = folderOf({ 'job.mjs': PROGRAM });
  const { screen, shows } = openTerminal(folder, 'run', 'job.mjs');
  await shows(/Stage 0 foreach at job\.mjs:5 █{30}░{10} 3\/4, 1 running$/);
  writeFileSync(join(folder, 'go'), '');
  await shows(/exit code 0/);
  expect(screen()).toMatch(/from a task\ndone\nexit code 0$/);
  expect(screen()).not.toMatch(/[█░]/);
});

test.each(['stderr', 'stdout'])(
  'a program that reports errors to %s ends when its terminal is closed',
  async (name) => {
    // The loop goes on writing until a write fails, so that this happens before SIGHUP is handled.
    const handler = `
    process.on('uncaughtException', (error) => process.${name}.write(error.message));
    console.log('pid', process.pid);
    process.on('SIGUSR2', () => {
      console.log('writing');
      while (!process.${name}.errored) process.${name}.write('\\r');
    });`;
    const { close, screen, shows } = openTerminal(folderOf({ 'job.mjs': handler + PROGRAM }), 'run', 'job.mjs');
    await shows(/3\/4, 1 running$/);
    const pid = Number(/pid (\d+)/.exec(screen())[1]);
    process.kill(pid, 'SIGUSR2');
    await shows(/writing/);
    close();
    await endOf(pid);
  },
);

test('a pipe gets no bars', async () => {
  const { code, stdout, stderr } = await brazier(['run', 'job.mjs'], { cwd: folderOf({ 'job.mjs': PROGRAM, go: '' }) });
  expect(code).toBe(0);
  expect(stdout).toMatch(/from a task\ndone\n$/);
  expect(stderr).not.toMatch(/[█░\r]/);
});
