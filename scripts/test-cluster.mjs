// `npm run test:cluster [-- VITEST ARGUMENTS]`: the end-to-end suite, on a cluster that lasts as long as it does.
import { down, up } from './cluster/cluster.mjs';
import { program, sparkHome } from './programs.mjs';
import { installAndBuild, node, VITEST } from './setup.mjs';

const PROGRAMS = [
  'redis-server',
  'gcide.dict.dz',
  'kube-apiserver',
  'helm',
  'prometheus',
  'weed',
  'java',
  'postgres',
  'tcpdump',
  'tmux',
  'chromium',
];

// They are installed here, so that no test's time limit covers a download.
for (const name of PROGRAMS) program(name);
sparkHome();
await installAndBuild();
try {
  await up();
  process.exitCode = await node([VITEST, 'run', '--config', 'vitest.cluster.config.js', ...process.argv.slice(2)]);
} finally {
  await down();
}
