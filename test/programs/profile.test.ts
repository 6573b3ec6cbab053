import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { contextForTest, scratch } from '../files/support.js';
import { brazier, folderOf, linesOf } from '../support/command.js';
import { serveHistory } from '../monitor/history.js';
import { openPage } from '../monitor/pages.js';

const POLL_OPTIONS = { timeout: 30_000 };
const { tree } = scratch();
const { page, rowsOf, screenshot } = await openPage();

const hottest = () => rowsOf('functions');

// The types and blank lines make the compiled lines differ from these. Each job has one slow function among five.
// The first is called so often that V8 inlines it.
const PROGRAM = `import { SparkContext } from 'brazier';
import { col, SparkSession, udf } from 'brazier/sql';

interface Unused {
  field: number;
}

const spark = await SparkSession.create();
const sc: SparkContext = spark.sparkContext;
const DOCUMENT = JSON.stringify(Array.from({ length: 300 }, (_, id) => ({ id })));

const checksum = (n: number): number => { // named
  let sum = n;
  for (let i = 0; i < 3000; i++) sum = (sum * 31 + i) % 1000003;
  return sum;
};

await sc
  .range(0, 1_000_000, 1, 4)
  .map((n) => n + 1)

  .filter((n) => n % 100 !== 0)
  .map((n: number) => { // anonymous
    let sum = n;
    for (let i = 0; i < 40; i++) sum = (sum * 31 + i) % 1000003;
    return sum;
  })
  .flatMap((n) => [n, n])
  .map((n) => n * 2)
  .sum();

await sc
  .range(0, 20_000, 1, 4)
  .map((n) => n + 1)
  .map((n) => checksum(n) + 1)
  .filter((n) => n > 0)
  .mapPartitions(function* (all) {
    for (const n of all) yield n;
  })
  .map((n) => n * 2)
  .sum();

await sc
  .range(0, 10_000, 1, 400)
  .map((n) => n + 1)
  .map((n) => n + 2)
  .map((n) => n + 3)
  .filter((n) => n > 0)
  .map((n) => n + JSON.parse(DOCUMENT).length) // built-in
  .sum();

const slow = udf((id: bigint) => checksum(Number(id)), 'number');
await spark.range(10_000).select(slow(col('id'))).collect();
await spark.stop();
`;
const lineOf = (mark) => PROGRAM.split('\n').findIndex((line) => line.endsWith(`// ${mark}`)) + 1;

test('the history of a program names the line of its slow function, and serves a .cpuprofile', async () => {
  const cwd = folderOf({ 'etl.ts': PROGRAM });
  const conf = [
    'spark.profile.enabled=true',
    'spark.eventLog.enabled=true',
    'spark.eventLog.dir=logs',
    'spark.ui.enabled=false',
  ];
  await linesOf(
    brazier(['run', '--master', 'local[2]', ...conf.flatMap((each) => ['--conf', each]), 'etl.ts'], { cwd }),
  );
  const history = await serveHistory(`${cwd}/logs`);
  const [{ id }] = await (await fetch(`${history}/api/v1/applications`)).json();
  const expected = [
    `^\\(anonymous\\) in map\\s+etl.ts:${lineOf('anonymous')}\\s`,
    `^checksum\\s+etl.ts:${lineOf('named')}\\s`,
    `^\\(anonymous\\) in map\\s+etl.ts:${lineOf('built-in')}\\s`,
    `^checksum\\s+etl.ts:${lineOf('named')}\\s`,
  ];
  for (const [stage, first] of expected.entries()) {
    await page.goto(`${history}/history/${id}/1/stages/${stage}`);
    await screenshot(`profile-${stage}`);
    const [row] = await hottest();
    expect(row).toMatch(new RegExp(first));
    if (stage < 2) expect(Number(/(\d+)%/.exec(row)[1])).toBeGreaterThan(50);
  }

  const downloading = page.waitForEvent('download');
  await page.getByRole('link', { name: '.cpuprofile' }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe('stage-3-0.cpuprofile');
  const { nodes, samples } = JSON.parse(readFileSync(await download.path(), 'utf8'));
  const frames = nodes.filter((node) => samples.includes(node.id)).map(({ callFrame }) => callFrame);
  expect(frames).toContainEqual(
    expect.objectContaining({ functionName: 'checksum', url: `${cwd}/etl.ts`, lineNumber: lineOf('named') - 1 }),
  );
});

test('a task shows its profile while it runs, waiting is not blamed on it, and a kill ends only its slot', async () => {
  const sc = await contextForTest(
    { 'spark.profile.enabled': true, 'spark.ui.enabled': true, 'spark.ui.port': 0, 'spark.log.level': 'off' },
    'local[1]',
  );
  const gate = `${tree({ '.keep': '' })}/open`;
  onTestFinished(() => writeFileSync(gate, ''));
  const untilTheGateOpens = (n) => {
    for (const end = performance.now() + 0.05; performance.now() < end;);
    while (existsSync(gate));
    return n;
  };
  const job = sc.withJobOptions({ group: 'long' }, () => sc.range(0, 1e9, 1, 1).map(untilTheGateOpens).sum());
  const hottestOf = async (stage) => {
    await page.goto(`${sc.uiWebUrl}/stages/${stage}`);
    return (await hottest())[0];
  };
  await expect.poll(() => hottestOf(0), POLL_OPTIONS).toMatch(/^untilTheGateOpens\s+profile.test.ts:\d+/);
  writeFileSync(gate, '');
  await page.reload();
  sc.cancelJobGroup('long');
  await expect(job).rejects.toThrow('cancelled');

  await sc
    .range(0, 1, 1, 1)
    .mapAsync(() => new Promise((resolve) => setTimeout(resolve, 500)))
    .count();
  await page.goto(`${sc.uiWebUrl}/stages/1`);
  expect(await page.locator('#profile').innerText()).toMatch(/Waiting for I\/O, promises or DuckDB ([5-9]\d|100)%/);
});

test.each(['js', 'ts'])('the errors of a profiled .%s program name its own lines', async (extension) => {
  const name = `fails.${extension}`;
  const source = `import { SparkContext } from 'brazier';
const sc = await SparkContext.create({ master: 'local[1]', conf: { 'spark.profile.enabled': true, 'spark.log.level': 'off' } });

const error = await sc.range(1).foreach((n) => {

  throw new Error('No.');
}).catch((thrown) => thrown);
console.log(error.cause.stack.split('\\n')[1]);
await sc.stop();
`;
  const [frame] = await linesOf(brazier(['run', name], { cwd: folderOf({ [name]: source }) }));
  expect(frame).toContain(`${name}:6:`);
});

test('without the setting there is no profile', async () => {
  const sc = await contextForTest({ 'spark.ui.enabled': true, 'spark.ui.port': 0 }, 'local[1]');
  await sc.range(3_000_000).map(Math.sqrt).sum();
  expect((await fetch(`${sc.uiWebUrl}/stages/0/0/profile`)).status).toBe(404);
});
