// `npm start [-- FILE]` prints the ten commonest words of FILE, or of the README.
import { join } from 'node:path';
import { CALLERS_FOLDER, exitOnFailure, installAndBuild, node, ROOT } from './setup.mjs';

const given = process.argv.slice(2);
const program = [join(ROOT, 'dist/cli/main.js'), 'run', join(ROOT, 'examples/word-count.ts')];

await installAndBuild();
await exitOnFailure(node([...program, ...(given.length ? given : [join(ROOT, 'README.md')])], { cwd: CALLERS_FOLDER }));
