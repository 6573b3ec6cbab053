// `npm run test:saves [-- VITEST ARGUMENTS]` kills, stops and races saves in every combination, which takes minutes.
import { program } from './programs.mjs';
import { installAndBuild, node, VITEST } from './setup.mjs';

program('weed');
program('initdb');
await installAndBuild();
process.exitCode = await node([VITEST, 'run', '--config', 'vitest.saves.config.js', ...process.argv.slice(2)]);
