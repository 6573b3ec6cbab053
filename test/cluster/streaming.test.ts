import { expect, test } from 'vitest';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { folderOf, linesOf, start } from '../support/command.js';
import { duckdb } from '../support/duckdb.js';
import { CONF, PROGRAM, STEPS } from './streaming-program.js';
import { application, apply, get, kubectl, logShows, object, reach, signalPod, statusOf, until } from './support.js';

/** Makes the schedule miss its run of that month, which it then starts at once. */
async function startRun(month, earlierRun = undefined) {
  const patch = (change, ...options) =>
    kubectl('patch', 'sbapp', 'orders', '--type=merge', '-p', JSON.stringify(change), ...options);
  await patch({ spec: { schedule: `0 0 1 ${month} *` } });
  await patch({ status: { lastRun: '2001-01-01T00:00:00Z' } }, '--subresource=status');
  return until(async () => {
    const { lastRunName } = (await get('sbapp', 'orders')).status;
    expect(lastRunName).not.toBe(earlierRun);
    return lastRunName;
  });
}

test(
  'a scheduled query whose driver is killed at each step of a batch leaves each row on S3 once',
  { tags: 'long' },
  async () => {
    // The server runs where the pods can reach it.
    const [host, bucket] = [await provider().hostAddress(), folderOf()];
    const server = start(...inCluster(process.execPath, '--import', 'tsx', 'test/cluster/s3-server.ts', host, bucket));
    const { conf, env } = await until(() => JSON.parse(server.output.stdout));
    const stepCount = Object.keys(STEPS).length;
    const { spec: template } = application('', '', {
      source: PROGRAM,
      sparkConf: { ...conf, ...CONF },
      envFrom: [{ secretRef: { name: 'orders-s3' } }],
      restartPolicy: { type: 'OnFailure', onFailureRetries: stepCount, onFailureRetryInterval: 0 },
    });
    const spec = { schedule: '0 0 1 1 *', timeZone: 'UTC', concurrencyPolicy: 'Forbid', template };
    await apply(
      object('v1', 'Secret', 'orders-s3', { stringData: env }),
      object('brazier.dev/v1alpha1', 'ScheduledBrazierApplication', 'orders', { spec }),
    );

    const first = await startRun(1);
    for (let attempt = 1; attempt <= stepCount; attempt++) {
      const driver = attempt === 1 ? `${first}-driver` : `${first}-driver-${attempt}`;
      await logShows(driver, 'halted before');
      await signalPod('SIGKILL', driver);
    }
    await reach(first, { phase: 'Succeeded', failures: stepCount });
    await reach(await startRun(2, first), { phase: 'Succeeded', attempts: 1 });

    server.child.kill('SIGTERM');
    await linesOf(server.ended);
    const rows = await duckdb(`SELECT id FROM '${bucket}/out/*/*.parquet' ORDER BY id`);
    const delivered = [100, 200].flatMap((firstId) => Array.from({ length: 12 }, (_, index) => firstId + index));
    expect(rows.map(({ id }) => id)).toEqual(delivered);
  },
  600_000,
);

test('a query that keeps running ends cleanly on SIGTERM, and its old failure is forgotten', async () => {
  const source = `
    import { mkdtempSync } from 'node:fs';
    import { tmpdir } from 'node:os';
    import { SparkSession } from 'brazier/sql';

    if (process.env.BRAZIER_ATTEMPT === '1') process.exit(1);
    const [input, checkpointLocation] = ['in', 'log'].map((name) => mkdtempSync(tmpdir() + '/' + name));
    const spark = await SparkSession.create();
    const query = await spark.readStream.text(input).writeStream.foreachBatch(() => {}, { checkpointLocation });
    console.log('streaming');
    await query.awaitTermination();`;
  const restartPolicy = {
    type: 'OnFailure',
    onFailureRetries: 1,
    onFailureRetryInterval: 0,
    resetFailuresAfterSeconds: 2,
  };
  await apply(application('endless', '', { source, restartPolicy }));
  await logShows('endless-driver-2', 'streaming');
  await until(async () => expect(await statusOf('endless')).not.toHaveProperty('failures'));
  await signalPod('SIGTERM', 'endless-driver-2');
  await reach('endless', { phase: 'Running', attempts: 3 });
  await logShows('endless-driver-2', 'Stopping the streaming query');
  const [{ state }] = (await get('pod', 'endless-driver-2')).status.containerStatuses;
  expect(state.terminated.exitCode).toBe(143);
});
