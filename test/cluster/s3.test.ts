import { expect, onTestFinished, test } from 'vitest';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { folderOf, linesOf, start } from '../support/command.js';
import { duckdb } from '../support/duckdb.js';
import { apply, kubectl, until } from './support.js';

test('the example joins CSV and JSON Lines from S3 into Parquet on S3, as DuckDB does', async () => {
  const folder = folderOf();
  await duckdb(`
    COPY (SELECT 9007199254740993 + i id, i % 70 customer, (i * 1.01)::DECIMAL(12,2) total, DATE '2031-01-01' + i::INT % 365 "day"
      FROM range(5000) t(i)) TO '${folder}/orders.csv';
    COPY (SELECT i id, 'Zoë "' || i "name", ['NO', 'Côte d''Ivoire', '日本'][1 + i % 3] country FROM range(60) t(i)) TO '${folder}/customers.json'`);

  // The server runs where the pods can reach it.
  const server = start(
    ...inCluster(
      process.execPath,
      '--import',
      'tsx',
      'test/cluster/s3-server.ts',
      await provider().hostAddress(),
      folder,
    ),
  );
  const { conf, env } = await until(() => JSON.parse(server.output.stdout));
  await apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 's3' }, stringData: env });
  onTestFinished(async () => void (await kubectl('delete', 'bapp', 'sales', '--ignore-not-found')));
  const options = [
    '--name',
    'sales',
    '-f',
    'examples/sales-to-parquet.yaml',
    '--conf',
    `spark.s3.endpoint=${conf['spark.s3.endpoint']}`,
  ];
  const paths = ['orders.csv', 'customers.json', 'sales'].map((name) => `s3://test/${name}`);
  await linesOf(
    start(...inCluster('brazier', 'submit', ...options, 'examples/sales-to-parquet.ts', '--', ...paths)).ended,
  );
  server.child.kill('SIGTERM');
  await linesOf(server.ended);

  const written = await duckdb(`
    SELECT id, "name", total, "day", country FROM read_parquet('${folder}/sales/*/*.parquet', hive_partitioning = true) ORDER BY id`);
  const expected = await duckdb(`
    SELECT o.id, "name", total, "day", country
    FROM read_csv('${folder}/orders.csv', types = {total: 'DECIMAL(12,2)'}) o JOIN '${folder}/customers.json' c ON customer = c.id ORDER BY o.id`);
  expect(written.length).toBeGreaterThan(4000);
  expect(written).toEqual(expected);
});
