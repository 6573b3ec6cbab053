// `node scripts/check-imports.mjs [ROOT]` fails if folders import each other, or if an import crosses a boundary.
import { findCrossings } from './lint/boundaries.mjs';
import { findCircles } from './lint/circles.mjs';
import { readImports } from './lint/imports.mjs';
import { ROOT } from './setup.mjs';

const imports = readImports(process.argv[2] ?? ROOT);
const problems = [...findCrossings(imports), ...findCircles(imports)];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
