// `npm test [-- VITEST ARGUMENTS]`
import { program } from './programs.mjs';
import { exitOnFailure, installAndBuild, node, run, VITEST } from './setup.mjs';

const PROGRAMS = ['redis-server', 'chromium', 'tmux', 'gcide.dict.dz', 'actionlint', 'weed', 'helm'];

// Here, so that no test's time limit covers a download.
for (const name of PROGRAMS) program(name);
await installAndBuild();
await exitOnFailure(
  run('npm', ['run', '--silent', 'lint']),
  node(['scripts/build.mjs']).then((code) => code || node(['scripts/generate.mjs', '--check'])),
  run(program('actionlint'), ['.github/workflows/ci.yml']),
);
await exitOnFailure(node([VITEST, 'run', ...process.argv.slice(2)]));
