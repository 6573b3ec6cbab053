import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inCluster } from '../../scripts/cluster/cluster.mjs';
import { program } from '../../scripts/programs.mjs';
import { folderOf, start } from '../support/command.js';
import { kubectl, namesOf, podsOf, reach, SMALL, until } from './support.js';

function shellCommand(name, files = {}) {
  const spec = { driver: SMALL, executor: SMALL, dynamicAllocation: { maxExecutors: 1 } };
  const cwd = folderOf({ ...files, 'base.yaml': JSON.stringify({ spec }) });
  onTestFinished(async () => void (await kubectl('delete', 'bapp', name, '--ignore-not-found')));
  return { cwd, words: ['shell', '--cluster', '-f', 'base.yaml', '--name', name] };
}

/** Runs `brazier` in a terminal of its own, which stays open to show the exit code. */
function inTerminal(cwd, words) {
  const socket = join(folderOf(), 'tmux');
  const tmux = (...args) => execFileSync(program('tmux'), ['-S', socket, ...args], { cwd, encoding: 'utf8' });
  const script = '"$@"; echo "exit code $?"; read line';
  tmux(
    'new-session',
    '-d',
    '-x',
    '160',
    '-y',
    '80',
    'sh',
    '-c',
    script,
    'sh',
    ...inCluster('brazier', ...words).flat(),
  );
  let isOpen = true;
  const close = () => {
    if (isOpen) tmux('kill-server');
    isOpen = false;
  };
  onTestFinished(close);
  return {
    close,
    screen: () => tmux('capture-pane', '-p'),
    press: (key) => tmux('send-keys', key),
    type: (line) => tmux('send-keys', '-l', `${line}\r`),
    shows: (text) => until(() => expect(tmux('capture-pane', '-p')).toMatch(text)),
  };
}

test('a shell runs jobs and SQL on executors that come and go, cancels one, and is attached again', async () => {
  const { cwd, words } = shellCommand('session');
  const first = inTerminal(cwd, [...words, '--conf', 'spark.dynamicAllocation.executorIdleTimeout=3s']);
  await first.shows('brazier>');
  expect(namesOf(await podsOf('session'))).toEqual(['session-driver']);
  first.type('const total = await sc.range(0, 100).sum()');
  first.type("(await spark.sql('SELECT sum(id)::INT AS n FROM range(10) t(id)').collect())[0].n + total");
  await first.shows(/^4995$/m);
  first.type("await sc.range(0, 1, 1, 1).map(() => { console.log('in', 'task'); for (;;); }).count()");
  await first.shows('in task');
  first.press('C-c');
  await first.shows('Interrupted');
  first.close();
  await until(async () => expect(namesOf(await podsOf('session'))).toEqual(['session-driver']));

  const second = inTerminal(cwd, words);
  await second.shows('brazier>');
  second.type('total + (await spark.range(50).count())');
  await second.shows(/^5000$/m);
  second.press('C-d');
  await second.shows('exit code 0');
  await reach('session', { phase: 'Succeeded' });
  const { stdout } = await start(...inCluster('brazier', 'logs', 'session')).ended;
  expect(stdout).toContain('4995');
  expect(stdout).not.toMatch(/[█░]|brazier> .*brazier> /);
});

test('a terminal gets its prompt from a shell that was busy when it attached', async () => {
  const untilResized = 'trap exit WINCH; echo busy; while :; do sleep 0.2; done';
  const { cwd, words } = shellCommand('busy', { 'until-resized.sh': untilResized });
  const first = inTerminal(cwd, [...words, '--include', 'until-resized.sh']);
  await first.shows('brazier>');
  first.type("const { spawnSync } = await import('node:child_process')");
  first.type("void setImmediate(() => spawnSync('sh', ['until-resized.sh'], { stdio: 'inherit' }))");
  await first.shows(/busy$/m);
  first.close();

  const second = inTerminal(cwd, words);
  await second.shows('brazier>');
  // A size and a key take different ways to the shell, so the last size may come after this line.
  second.type('while (process.stdout.columns !== 160) await new Promise((resolve) => setTimeout(resolve, 50))');
  second.type('`${process.stdout.columns} columns`');
  await second.shows('160 columns');
});

test('a terminal says once that its connection is lost, and attaches again', async () => {
  const { cwd, words } = shellCommand('cut');
  const proxy = start(...inCluster(process.execPath, '--import', 'tsx', 'test/cluster/api-proxy.ts', cwd));
  await until(() => expect(proxy.output.stdout).toContain('listening'));
  const terminal = inTerminal(cwd, [...words, '--kubeconfig', 'kubeconfig']);
  await terminal.shows('brazier>');
  terminal.type('const kept = 41; kept + 1');
  await terminal.shows(/^42$/m);

  proxy.child.kill('SIGUSR2');
  await terminal.shows(/^42\n.*\nThe shell cannot be reached[^]*brazier logs cut`\.\nbrazier>/m);
  terminal.type('kept + 2');
  await terminal.shows(/^43$/m);
  expect(terminal.screen().match(/cannot be reached/g)).toHaveLength(1);
});

test('piped input runs as a script with its included files, and gives its exit code', async () => {
  const { cwd, words } = shellCommand('script', { 'data/words.txt': 'a\nb\n' });
  const input = "await sc.textFile('data/words.txt').count()\nthrow new Error('the end')\n";
  const { ended } = start(...inCluster('brazier', ...words, '--include', 'data/words.txt'), { cwd, input });
  expect(await ended).toMatchObject({ code: 1, stdout: expect.stringMatching(/^2\n[^]*the end/m) });
});

test('an idle shell ends by itself', async () => {
  const { cwd, words } = shellCommand('idle');
  const { ended } = start(...inCluster('brazier', ...words, '--detach', '--idle-timeout', '1'), { cwd });
  expect(await ended).toMatchObject({ code: 0, stdout: 'idle\n' });
  await reach('idle', { phase: 'Succeeded' });
  expect(await kubectl('logs', 'idle-driver')).toContain('no input for 1 seconds');
});
