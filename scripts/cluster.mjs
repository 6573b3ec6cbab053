// `npm run cluster -- up | down | load | exec COMMAND...`: a test cluster with the image loaded and the chart installed.
import { down, inCluster, load, up } from './cluster/cluster.mjs';
import { CALLERS_FOLDER, installAndBuild, run } from './setup.mjs';

const USAGE = `Usage: npm run cluster -- COMMAND
  up               start a new cluster, load the image and install the chart
  load             build the image again from this checkout, and upgrade the chart
  exec COMMAND...  run kubectl, helm, brazier or another program against the cluster
  down             end the cluster and delete its data`;

const [command, ...words] = process.argv.slice(2);
try {
  if (command === 'up' || command === 'load') {
    await installAndBuild();
    await (command === 'up' ? up() : load());
  } else if (command === 'down') {
    await down();
  } else if (command === 'exec' && words.length > 0) {
    process.exitCode = await run(...inCluster(...words), { cwd: CALLERS_FOLDER });
  } else {
    console.error(USAGE);
    process.exitCode = 2;
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
