// `npm run test:programs [-- VITEST ARGUMENTS]` runs the longer tests that need no cluster.
import { program } from './programs.mjs';
import { installAndBuild, node, VITEST } from './setup.mjs';

for (const name of ['redis-server', 'initdb', 'chromium', 'weed']) program(name);
await installAndBuild();
process.exitCode = await node([VITEST, 'run', '--config', 'vitest.programs.config.js', ...process.argv.slice(2)]);
