import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inCluster } from '../../scripts/cluster/cluster.mjs';
import { program } from '../../scripts/programs.mjs';
import { folderOf, linesOf, ROOT, start } from '../support/command.js';
import { freePort } from '../support/redis.js';
import * as cluster from './support.js';

const { apply, application, until, WAIT } = cluster;
const OWN_FOLDER = ['--config.file=prometheus.yml', '--storage.tsdb.path=data'];

/** Pods' addresses may be of no use outside the cluster. */
async function forward(...args) {
  const { output } = start(...inCluster('kubectl', 'port-forward', ...args));
  return until(() => /127\.0\.0\.1:\d+/.exec(output.stdout)[0]);
}

async function read(url) {
  const script = 'process.stdout.write(await (await fetch(process.argv[1])).text())';
  return (await linesOf(start(...inCluster(process.execPath, '--input-type=module', '-e', script, url)).ended)).join(
    '\n',
  );
}

test('Prometheus scrapes a driver and the operator, and every query of the dashboard has data', async () => {
  await apply(application('scraped', `await sc.range(0, 9).repartition(2).cache().count();${WAIT}`));
  await cluster.logShows('scraped-driver', 'waiting');
  const targets = [
    await forward('scraped-driver', ':4040'),
    await forward('-n', 'brazier-system', 'deploy/brazier-operator', ':8080'),
  ];
  for (const target of targets) {
    const input = `${await read(`http://${target}/metrics`)}\n`;
    await linesOf(start(program('promtool'), ['check', 'metrics'], { input }).ended);
  }

  const config = {
    global: { scrape_interval: '500ms' },
    scrape_configs: [{ job_name: 'brazier', static_configs: [{ targets }] }],
  };
  const address = `127.0.0.1:${await freePort()}`;
  start(...inCluster(program('prometheus'), `--web.listen-address=${address}`, ...OWN_FOLDER), {
    cwd: folderOf({ 'prometheus.yml': JSON.stringify(config) }),
  });
  const { panels } = JSON.parse(readFileSync(join(ROOT, 'helm/brazier/dashboard.json'), 'utf8'));
  for (const { expr } of panels.flatMap((panel) => panel.targets)) {
    const url = `http://${address}/api/v1/query?query=${encodeURIComponent(expr)}`;
    await until(async () => expect(JSON.parse(await read(url)).data.result, expr).not.toEqual([]));
  }
});
