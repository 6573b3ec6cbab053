import { dirname } from 'node:path';
import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { program, sparkHome } from '../../scripts/programs.mjs';
import { folderOf, linesOf, start } from '../support/command.js';
import { duckdb } from '../support/duckdb.js';
import { apply, kubectl, SMALL, until } from './support.js';

const PROGRAM = `
  import { count, max, SparkSession, sum } from 'brazier/sql';

  await using spark = await SparkSession.create();
  const orders = spark.read.parquet('s3://test/orders.parquet', { minPartitions: 4 });
  const shops = spark.read.csv('s3://test/shops.csv', { schema: { shop: 'bigint', country: 'string' } });
  await orders
    .join(shops, 'shop')
    .groupBy('country', 'day')
    .agg({ revenue: sum('total'), orders: count(), latest: max('placed') })
    .write.parquet('s3://test/sales', { partitionBy: 'country' });`;

/** Gives the lines that Spark SQL prints. */
function sparkSql(statements, cwd) {
  const home = sparkHome();
  const settings = ['ui.enabled=false', 'sql.catalogImplementation=in-memory', 'sql.shuffle.partitions=1'];
  const options = [...settings.flatMap((setting) => ['--conf', `spark.${setting}`]), '--master', 'local[1]'];
  const PATH = `${dirname(program('java'))}:${process.env.PATH}`;
  const env = { PATH, SPARK_HOME: home, SPARK_LOCAL_IP: '127.0.0.1', SPARK_SCALA_VERSION: '2.13', LC_ALL: 'C.UTF-8' };
  return linesOf(start(`${home}/bin/spark-sql`, [...options, '-e', statements], { cwd, env }).ended);
}

test('a submitted DataFrame job goes from S3 to partitioned Parquet, in which Spark finds its own answer', async () => {
  const bucket = folderOf();
  await duckdb(`
    COPY (SELECT i % 70 shop, (i * 1.01)::DECIMAL(12,2) total, DATE '2031-01-01' + i::INT % 31 "day",
      TIMESTAMPTZ '2031-01-01 00:00:00Z' + to_microseconds(i * 1001) placed FROM range(50000) t(i))
      TO '${bucket}/orders.parquet' (ROW_GROUP_SIZE 10240);
    COPY (SELECT i shop, ['NO', 'Côte d''Ivoire', '日本', NULL][1 + i % 4] country FROM range(60) t(i))
      TO '${bucket}/shops.csv'`);

  // The server runs where the pods can reach it.
  const host = await provider().hostAddress();
  const server = start(...inCluster(process.execPath, '--import', 'tsx', 'test/cluster/s3-server.ts', host, bucket));
  const { conf, env } = await until(() => JSON.parse(server.output.stdout));
  await apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'tables-s3' }, stringData: env });
  onTestFinished(async () => void (await kubectl('delete', 'bapp', 'tables', '--ignore-not-found')));
  const cwd = folderOf({ 'main.ts': PROGRAM });
  const envFrom = [{ secretRef: { name: 'tables-s3' } }];
  const spec = { envFrom, driver: SMALL, executor: { ...SMALL, instances: 2 } };
  writeFileSync(`${cwd}/base.yaml`, JSON.stringify({ spec }));
  const options = ['--name', 'tables', '-f', 'base.yaml', '--conf', `spark.s3.endpoint=${conf['spark.s3.endpoint']}`];
  await linesOf(start(...inCluster('brazier', 'submit', ...options, 'main.ts'), { cwd }).ended);
  server.child.kill('SIGTERM');
  await linesOf(server.ended);

  const printed = await sparkSql(
    `CREATE TEMPORARY VIEW shops (shop BIGINT, country STRING) USING csv OPTIONS (path '${bucket}/shops.csv', header true);
    CREATE TEMPORARY VIEW ours AS SELECT country, day, revenue, orders, latest FROM parquet.\`${bucket}/sales\`;
    CREATE TEMPORARY VIEW theirs AS SELECT country, day, sum(total), count(*), max(placed)
      FROM parquet.\`${bucket}/orders.parquet\` JOIN shops USING (shop) GROUP BY country, day;
    SELECT 'rows', (SELECT count(*) FROM ours), count(*) FROM (SELECT * FROM ours INTERSECT ALL SELECT * FROM theirs);`,
    cwd,
  );
  expect(printed).toContain(`rows\t${4 * 31}\t${4 * 31}`);
});
