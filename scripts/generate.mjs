// `npm run generate [-- --check]` runs every scripts/generate-*.mjs. With --check they write nothing, and fail if stale.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { exitOnFailure, installAndBuild, node, ROOT } from './setup.mjs';

const generators = readdirSync(join(ROOT, 'scripts')).filter((name) => /^generate-.+\.mjs$/.test(name));

await installAndBuild();
await exitOnFailure(...generators.map((name) => node([join('scripts', name), ...process.argv.slice(2)])));
