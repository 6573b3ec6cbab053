// `npm run bench -- [NAME] ARGUMENTS` runs bench/NAME.mjs, or else the comparison with Spark.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exitOnFailure, installAndBuild, node, ROOT } from './setup.mjs';

const args = process.argv.slice(2);
const named = join(ROOT, 'bench', `${args[0]}.mjs`);

await installAndBuild();
await exitOnFailure(node(existsSync(named) ? [named, ...args.slice(1)] : ['bench/compare.mjs', ...args]));
