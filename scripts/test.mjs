// `npm test [-- VITEST ARGUMENTS]` lints, type-checks, checks the generated files, and runs the tests.
import { program } from './programs.mjs';
import { exitOnFailure, installAndBuild, node, run, VITEST } from './setup.mjs';
import { SLOW_TESTS } from './slow-tests.mjs';

const PROGRAMS = [
  'redis-server',
  'chromium',
  'tmux',
  'gcide.dict.dz',
  'actionlint',
  'weed',
  'helm',
  'kubectl',
  'initdb',
];

// The programs are installed first, so that no test's time limit covers a download.
for (const name of PROGRAMS) program(name);
await installAndBuild();
await exitOnFailure(
  run('npm', ['run', '--silent', 'lint']),
  node(['scripts/build.mjs']).then((code) => code || node(['scripts/generate.mjs', '--check'])),
  run(program('actionlint'), []),
);
const given = process.argv.slice(2);
const args = given.length > 0 ? given : SLOW_TESTS.map((file) => `--exclude=${file}`);
await exitOnFailure(node([VITEST, 'run', ...args]));
