import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { inCluster, provider } from '../../scripts/cluster/cluster.mjs';
import { output } from '../../scripts/cluster/commands.mjs';
import { program } from '../../scripts/programs.mjs';
import { folderOf, ROOT } from '../support/command.js';
import * as cluster from './support.js';

const { apply, application, kubectl, logShows, namesOf, podsOf, proceed, reach, until, WAIT } = cluster;
const example = () => parse(readFileSync(join(ROOT, 'examples/word-count.yaml'), 'utf8'));

test('the example runs on default values under the restricted standard, and leaves only its driver', async () => {
  await kubectl('label', 'namespace', 'default', 'pod-security.kubernetes.io/enforce=restricted');
  try {
    await apply(example());
    await kubectl('wait', '--for=condition=Complete', 'bapp/word-count', '--timeout=120s');
  } finally {
    await kubectl('label', 'namespace', 'default', 'pod-security.kubernetes.io/enforce-');
  }
  expect(await kubectl('logs', 'word-count-driver')).toMatch(/^was 10\nthe 10\nof 10\nit 10\n/m);
  await until(async () => expect(namesOf(await podsOf('word-count'))).toEqual(['word-count-driver']));
  const [{ spec }] = await podsOf('word-count');
  expect(spec).toMatchObject({ enableServiceLinks: false, automountServiceAccountToken: false });
  expect(await kubectl('get', 'bapp')).toMatch(/PHASE +REASON +EXECUTORS +PROGRESS +AGE\nword-count +Succeeded/);
  await cluster.redisIsClean();
});

test('the word count of a dictionary on a volume matches that of the shell', async () => {
  const folder = folderOf();
  const shell = (script) => execFileSync('bash', ['-c', script], { cwd: folder, env: { ...process.env, LC_ALL: 'C' } });
  shell(`chmod 755 . && gunzip -c <'${program('gcide.dict.dz')}' >words.txt`);
  const expected = shell(
    "tr -cs A-Za-z '\\n' <words.txt | tr A-Z a-z | grep . | sort | uniq -c | awk '{print $2, $1}' | md5sum",
  );
  const volumes = [{ name: 'words', hostPath: { path: await provider().shareWithNode(folder) } }];
  const template = { spec: { volumes, containers: [{ volumeMounts: [{ name: 'words', mountPath: '/words' }] }] } };
  const body = `
    const counts = await sc.textFile('/words/words.txt').flatMap((line) => line.toLowerCase().match(/[a-z]+/g) ?? [])
      .map((word) => [word, 1]).reduceByKey((a, b) => a + b).sortByKey().collect();
    const text = counts.map(([word, count]) => word + ' ' + count + '\\n').join('');
    console.log((await import('node:crypto')).createHash('md5').update(text).digest('hex'));`;
  await apply(application('dictionary', body, { driver: { template }, executor: { template, instances: 2 } }));
  await reach('dictionary', { phase: 'Succeeded' });
  expect(await kubectl('logs', 'dictionary-driver')).toContain(String(expected).slice(0, 32));
});

test('an executor that is deleted while it holds a task is replaced, and the answer is the same', async () => {
  const body = `
    const doubled = sc.parallelize([1, 2, 3], 3).map((n) => {
      if (process.env.BRAZIER_EXECUTOR_ID === '1' && n === 2) for (console.log('stuck'); ; );
      return [n % 2, n * 2];
    });
    console.log('sum', await doubled.reduceByKey((a, b) => a + b).values().sum());`;
  await apply(application('retry', body));
  await reach('retry', { executors: 1 });
  await until(async () =>
    expect((await kubectl('logs', 'retry-exec-1')) + (await kubectl('logs', 'retry-driver'))).toContain('stuck'),
  );
  await kubectl('delete', 'pod', 'retry-exec-1', '--grace-period=1');
  await reach('retry', { phase: 'Succeeded', lastExecutorId: 2 });
  await logShows('retry-driver', /Lost executor 1[^]*sum 12/);
});

test('a job grows from 0 to 3 executors and back, and then reads its shuffle', async () => {
  const body = `
    const api = sc.uiWebUrl + '/api/v1/applications/' + sc.applicationId;
    const ask = async (path) => (await fetch(api + path)).json();
    ${WAIT}
    const sums = sc.range(0, 6, 1, 6).mapAsync(async (n) => {
      // Tasks are held until a third executor has come.
      while (!(await ask('/allexecutors')).some(({ id }) => id === '3'));
      return [n % 2, n];
    }).reduceByKey((a, b) => a + b);
    await sums.count();
    ${WAIT}
    console.log('sum', await sums.values().sum());
    const maps = (await ask('/stages')).filter((stage) => stage.shuffleWriteBytes > 0);
    console.log('map tasks', maps.reduce((sum, stage) => sum + stage.numCompleteTasks, 0));`;
  const sparkConf = {
    'spark.dynamicAllocation.executorIdleTimeout': '2s',
    'spark.dynamicAllocation.schedulerBacklogTimeout': '100ms',
  };
  await apply(application('elastic', body, { sparkConf, dynamicAllocation: { enabled: true, maxExecutors: 3 } }));
  await reach('elastic', { phase: 'Running' });
  expect(namesOf(await podsOf('elastic'))).toEqual(['elastic-driver']);
  await proceed('elastic-driver');
  await logShows('elastic-driver', /waiting[^]*waiting/);
  await until(async () => expect((await cluster.statusOf('elastic')).lastExecutorId).toBeGreaterThanOrEqual(3));
  await until(async () => expect(namesOf(await podsOf('elastic'))).toEqual(['elastic-driver']));
  await proceed('elastic-driver', 2);
  await reach('elastic', { phase: 'Succeeded' });
  await logShows('elastic-driver', /sum 15\nmap tasks 6/);
});

test('a driver that is deleted, and one that is suspended, resume from the checkpoint', { tags: 'long' }, async () => {
  const body = `
    const computed = sc.longAccumulator();
    const squares = sc.range(0, 10, 1, 2).map((n) => (computed.add(1), n * n)).checkpoint({ name: 'squares' });
    console.log('sum', await squares.sum(), 'computed', computed.value, JSON.stringify(process.argv.slice(2)));
    if (process.env.BRAZIER_ATTEMPT < 3) { ${WAIT} }`;
  const spec = {
    restartPolicy: { type: 'OnFailure', onFailureRetryInterval: 0 },
    arguments: ['$(BRAZIER_SECRET)', '--conf'],
  };
  await apply(application('resume', body, spec));
  await logShows('resume-driver', 'sum 285 computed 10 ["$(BRAZIER_SECRET)","--conf"]');
  await kubectl('delete', 'pod', 'resume-driver');
  await logShows('resume-driver-2', 'sum 285 computed 0');
  await cluster.patch('resume', { suspend: true });
  await until(async () => expect(await podsOf('resume')).toEqual([]));
  await cluster.patch('resume', { suspend: false });
  await reach('resume', { phase: 'Succeeded', attempts: 3, failures: 1 });
  await logShows('resume-driver-3', 'sum 285 computed 0');
  await cluster.redisIsClean();
});

test("an application's Redis user is confined to its keys, and is restored after a restart", async () => {
  const body = `
    const sums = sc.range(0, 100, 1, 2).map((n) => [n % 3, n]).reduceByKey((a, b) => a + b);
    await sums.count();
    ${WAIT}
    console.log('sum', await sums.values().sum());`;
  await apply(application('confined', body));
  await logShows('confined-driver', 'waiting');
  const { applicationId } = await cluster.statusOf('confined');
  const tryAs = async (...command) => (await cluster.redisCli('acl', 'dryrun', applicationId, ...command))[0];
  expect(await tryAs('get', `brazier:${applicationId}:index`)).toBe('OK');
  for (const command of ['get brazier:other:index', 'unlink brazier:other:index', 'scan 0', 'flushall']) {
    expect(await tryAs(...command.split(' '))).toMatch(/no permissions/);
  }
  await cluster.restartRedis();
  await until(async () => expect(await cluster.redisCli('acl', 'users')).toContain(applicationId));
  await proceed('confined-driver');
  await reach('confined', { phase: 'Succeeded' });
  await logShows('confined-driver', 'sum 4950');
});

test.each([
  [{ source: undefined }, /exactly one of source/],
  [{ executor: { memory: 'lots' } }, /spec\.executor\.memory/],
  [{ executor: { instance: 2 } }, /unknown field "(spec\.executor\.)?instance"/],
  [{ sparkConf: { 'spark.master': 'local' } }, /spark\.master is set by the operator/],
  [{ dynamicAllocation: { minExecutors: 9 } }, /minExecutors must not exceed maxExecutors/],
])('kubectl apply rejects %j', async (spec, message) => {
  await expect(apply(application('invalid', '1', spec))).rejects.toThrow(message);
});

test('the program of an application cannot change', async () => {
  await apply(application('fixed', '1', { suspend: true }));
  await expect(cluster.patch('fixed', { source: '2' })).rejects.toThrow(/source cannot change/);
});

test('a schedule starts the run that it missed, which knows its time', async () => {
  const { spec: template } = application('', 'console.log(process.env.BRAZIER_SCHEDULED_TIME);');
  const spec = { schedule: '0 0 1 1 *', timeZone: 'Asia/Tokyo', template };
  await apply({
    apiVersion: 'brazier.dev/v1alpha1',
    kind: 'ScheduledBrazierApplication',
    metadata: { name: 'yearly', labels: { team: 'data', 'app.kubernetes.io/instance': 'tracked' } },
    spec,
  });
  const missed = JSON.stringify({ status: { lastRun: '2001-01-01T00:00:00Z' } });
  await kubectl('patch', 'sbapp', 'yearly', '--subresource=status', '--type=merge', '-p', missed);
  const [run] = await until(async () => {
    const runs = namesOf(await cluster.list('bapp', '-l', 'brazier.dev/schedule=yearly'));
    expect(runs).toHaveLength(1);
    return runs;
  });
  await reach(run, { phase: 'Succeeded' });
  await logShows(`${run}-driver`, /-12-31T15:00:00\.000Z/);
  const { labels } = (await cluster.get('pod', `${run}-driver`)).metadata;
  expect(labels).toMatchObject({ team: 'data', 'brazier.dev/schedule': 'yearly' });
  expect(labels).not.toHaveProperty(['app.kubernetes.io/instance']);
});

test('kubectl apply refuses a bad cron line or time zone, and takes all that the operator can run', async () => {
  const tryAll = (specs) => {
    const items = specs.map((spec, i) =>
      cluster.object('brazier.dev/v1alpha1', 'ScheduledBrazierApplication', `case-${i}`, {
        spec: { schedule: '@daily', template: { source: '1' }, ...spec },
      }),
    );
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    return output(...inCluster('kubectl', 'apply', '--dry-run=server', '-f', '-'), { input });
  };
  const specsOf = (schedules, zones) => [
    ...schedules.map((schedule) => ({ schedule })),
    ...zones.map((timeZone) => ({ timeZone })),
  ];
  const good = specsOf(
    ['*/5 0-23/2 1,15,L jan-MAR mon-fri', '05 09 ? * 7', '0 0 15W * 5#2', '0 0 LW * 5L', ' 59  23 31 12 +FRI '],
    ['UTC', 'utc', 'Europe/Paris', 'america/new_york', 'America/Port_of_Spain', 'Etc/GMT+5'],
  );
  expect((await tryAll(good)).trim().split('\n')).toHaveLength(good.length);

  const bad = specsOf(
    ['61 * * * *', '* 24 * * *', '* * 0 * *', '* * * 13 *', '* * * * MONDAY', '*/0 * * * *', 'a b c d e'],
    ['Mars/Olympus', 'Paris'],
  );
  const { message } = await tryAll(bad).catch((error) => error);
  expect(message.match(/"case-\d+" is invalid/g)).toHaveLength(bad.length);
  expect(message).toMatch(/the minute must be[^]*must be an IANA time zone/);
});

test('the built-in roles cover applications, and one in a new namespace gets its NetworkPolicy', async () => {
  await apply(cluster.object('v1', 'Namespace', 'team'));
  const team = ['-n', 'team'];
  for (const role of ['edit', 'view']) {
    await kubectl('create', 'rolebinding', ...team, role, `--clusterrole=${role}`, `--user=${role}`);
  }
  const input = JSON.stringify(application('guarded', '1'));
  const createAs = (user) => output(...inCluster('kubectl', 'create', ...team, `--as=${user}`, '-f', '-'), { input });
  await expect(createAs('view')).rejects.toThrow(/forbidden/i);
  await createAs('edit');
  await kubectl('wait', ...team, '--as=view', '--for=condition=Complete', 'bapp/guarded', '--timeout=120s');
  const [{ spec }] = await cluster.list('networkpolicies', ...team);
  const { labels } = (await cluster.get('pod', ...team, 'guarded-driver')).metadata;
  expect(labels).toMatchObject(spec.podSelector.matchLabels);
  expect(spec.ingress.map(({ ports }) => ports?.[0].port)).toEqual([undefined, 'driver']);
});
