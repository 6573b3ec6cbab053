// `npm run test:random-queries [-- COUNT [FIRST_SEED]]`: the long run of the comparison with one DuckDB.
import { exitOnFailure, installAndBuild, node } from './setup.mjs';

const [count = '10000', firstSeed = '0'] = process.argv.slice(2);
await installAndBuild();
const half = String(Math.ceil(Number(count) / 2));
const runs = ['on', 'off'].map((broadcast) =>
  node(['--import', 'tsx', 'test/sql/random/long-run.ts', half, firstSeed, broadcast]),
);
await exitOnFailure(...runs);
