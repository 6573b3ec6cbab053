// Compares DataFrames with PySpark's recorded answers. By default every case runs once, and a share of them runs again
// in each harder setup. With SQL_CASES=all, every case runs in every setup.
import { SparkSession } from 'brazier/sql';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startRedis } from '../../support/redis.js';
import { answerOf, causeOf, columnCases, comparable, evaluatorFor, frameCases, frameOfColumns } from './cases.js';

const COLUMNS_IN_A_QUERY = 12;
const SMALL_PIECES = {
  'spark.sql.autoBroadcastJoinThreshold': -1,
  'spark.sql.files.maxPartitionBytes': 1,
  'spark.sql.adaptive.advisoryPartitionSizeInBytes': 1,
};
const runsAll = process.env.SQL_CASES === 'all';

const SETUPS = [
  { name: 'local[2]', master: 'local[2]', oneIn: 1 },
  { name: 'local[2] in small pieces', master: 'local[2]', conf: SMALL_PIECES, oneIn: runsAll ? 1 : 15 },
  {
    name: 'local-cluster in small pieces',
    master: 'local-cluster[2,1,512]',
    conf: SMALL_PIECES,
    oneIn: runsAll ? 1 : 14,
  },
  ...(runsAll ? [{ name: 'local-cluster', master: 'local-cluster[2,1,512]', oneIn: 1 }] : []),
];

/** Columns of one table share a query, which keeps the run short. */
function batchesOf(cases) {
  const batches = [];
  for (const each of cases) {
    const last = batches.at(-1);
    const fits = last?.length < COLUMNS_IN_A_QUERY && last[0].table === each.table && last[0].groupBy === each.groupBy;
    if (fits) last.push(each);
    else batches.push([each]);
  }
  return batches;
}

/** A row is an object, so a name that repeats has a suffix here and none in Spark. */
function withoutSuffixes(names) {
  return names.map((name) => (names.includes(name.replace(/_\d+$/, '')) ? name.replace(/_\d+$/, '') : name));
}

describe.each(SETUPS)('on $name', ({ master, conf, oneIn }) => {
  const share = (cases) => cases.filter((_, index) => index % oneIn === 0);
  let redis, spark, evaluate;

  beforeAll(async () => {
    redis = master.includes('cluster') ? await startRedis() : undefined;
    const quiet = { 'spark.ui.enabled': false, 'spark.log.level': 'off', 'spark.task.maxFailures': 1 };
    spark = await SparkSession.create({
      master,
      conf: { ...quiet, ...conf, ...(redis && { 'spark.redis.url': redis.url }) },
    });
    evaluate = evaluatorFor(spark, (table) => (conf || runsAll ? table.repartition(3) : table));
  });

  afterAll(async () => {
    await spark.stop();
    await redis?.stop();
  });

  test.each(share(frameCases.filter(({ refused }) => !refused)))('$code', async ({ code, ordered, ...wanted }) => {
    const { columns, types, rows } = await answerOf(evaluate(code));
    const arranged = (all) => (ordered ? all : all.map((row) => JSON.stringify(row)).sort());
    expect({ columns: withoutSuffixes(columns), types }).toEqual({ columns: wanted.columns, types: wanted.types });
    expect(arranged(rows)).toEqual(arranged(comparable(wanted.rows)));
  });

  const batches = share(batchesOf(columnCases.filter(({ refused }) => !refused)));
  test.each(batches.map((cases) => [cases[0].code, cases]))('the columns from %s on', async (_, cases) => {
    const { columns, types, rows } = await answerOf(frameOfColumns(evaluate, cases));
    rows.sort((a, b) => a[0] - b[0]);
    const got = cases.map(({ code }, index) => {
      const name = columns[index + 1].replace(/_\d+$/, '');
      return { code, name, type: types[index + 1], values: rows.map((row) => row[index + 1]) };
    });
    expect(got).toEqual(
      cases.map(({ code, name, type, values }) => ({ code, name, type, values: comparable(values) })),
    );
  });

  test.each(share([...frameCases, ...columnCases].filter(({ refused }) => refused)))(
    '$code is refused',
    async (each) => {
      const collect = async () => (each.table ? frameOfColumns(evaluate, [each]) : evaluate(each.code)).collect();
      await expect(collect()).rejects.toMatchObject({
        name: 'BrazierError',
        message: expect.stringMatching(causeOf(each.refused)),
      });
    },
  );
});
