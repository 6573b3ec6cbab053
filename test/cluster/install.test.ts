import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { folderOf, linesOf, ROOT, start } from '../support/command.js';

const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
const [, readmeProgram] = /^```ts\n(.*?)^```/ms.exec(readme);
const QUIETLY = ['--prefer-offline', '--no-audit', '--no-fund'];

const run = (cwd, command, ...args) => linesOf(start(command, args, { cwd }).ended);

/** The working tree as a repository of one commit, with nothing installed or built. */
async function freshClone() {
  const clone = folderOf();
  const files = await run(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard');
  for (const file of files) if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(clone, file));
  await run(clone, 'git', 'init');
  await run(clone, 'git', 'add', '--all');
  await run(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '--message', 'test');
  return clone;
}

async function expectReadmeProgramToWork(source) {
  const project = folderOf({ 'package.json': '{ "type": "module" }', 'words.ts': readmeProgram, 'README.md': readme });
  await run(project, 'npm', 'install', ...QUIETLY, source);
  const inCheckout = await run(project, process.execPath, join(ROOT, 'dist/cli/main.js'), 'run', 'words.ts');
  expect(inCheckout).not.toEqual([]);
  expect(await run(project, 'npx', '--no', 'brazier', 'run', 'words.ts')).toEqual(inCheckout);
  // With no --skipLibCheck, the declarations must find all that they import.
  const strictly = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  await run(project, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), ...strictly, 'words.ts');
}

async function startAndPack() {
  const clone = await freshClone();
  const caller = folderOf({ 'my text.txt': 'To be, or not to be' });
  const counts = await run(caller, 'npm', '--prefix', clone, '--silent', 'start', '--', 'my text.txt');
  expect(counts).toEqual(['be 2', 'to 2', 'not 1', 'or 1']);

  const packed = folderOf();
  await run(clone, 'npm', 'pack', '--pack-destination', packed);
  await expectReadmeProgramToWork(join(packed, readdirSync(packed)[0]));
}

// In one test, so that the two installs share the time that they wait.
test(
  'on a fresh clone npm start counts words, and npm pack and a git URL each give a package that works',
  { tags: 'long' },
  async () => {
    const fromGit = async () => expectReadmeProgramToWork(`git+${pathToFileURL(await freshClone())}`);
    await Promise.all([startAndPack(), fromGit()]);
  },
);
