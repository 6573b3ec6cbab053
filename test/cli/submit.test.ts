import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readBaseManifest } from '../../cli/kubernetes/base-manifest.js';
import { draftApplication, withProgram } from '../../cli/kubernetes/draft.js';
import { shownLine } from '../../cli/kubernetes/log-line.js';
import { LogPosition } from '../../cli/kubernetes/log-position.js';
import { brazier, folderOf, linesOf } from '../support/command.js';
import { freePort } from '../support/redis.js';

const draft = (overrides, base = {}, program = { file: 'etl.ts', args: [] }) =>
  draftApplication({ metadata: {}, spec: {}, ...base }, program, overrides);

describe('the application', () => {
  test('takes the command line over the base manifest, and keeps the rest of it', () => {
    const base = {
      metadata: { name: 'base', namespace: 'data', labels: { team: 'a' } },
      spec: { source: '1', env: [{ name: 'A' }, { name: 'B' }], executor: { cores: 4, memory: '1g' }, priority: 3 },
    };
    const conf = ['spark.executor.memory=2048', 'spark.executor.instances=3', 'spark.speculation=true'];
    const options = { name: 'mine', env: ['A=x=y'], conf: [...conf, 'spark.dynamicAllocation.enabled=false'] };
    expect(withProgram(draft(options, base, { file: 'etl.ts', args: ['--day', '1'] }), 'packed')).toEqual({
      metadata: { name: 'mine', namespace: 'data', labels: { team: 'a' } },
      spec: {
        sourceConfigMap: { name: 'packed', main: 'program.tgz' },
        arguments: ['--day', '1'],
        env: [{ name: 'B' }, { name: 'A', value: 'x=y' }],
        executor: { cores: 4, memory: '2048m', instances: 3 },
        dynamicAllocation: { enabled: false },
        sparkConf: { 'spark.speculation': 'true' },
        priority: 3,
      },
    });
  });

  test.each([
    ['jobs/My Daily_ETL.ts', /^my-daily-etl-[0-9a-f]{6}$/],
    ['集計.ts', /^application-[0-9a-f]{6}$/],
    [`${'long'.repeat(30)}.ts`, /^(long){14}-[0-9a-f]{6}$/],
  ])('of %s gets a valid name', (file, name) => {
    expect(draft({}, {}, { file, args: [] }).metadata.name).toMatch(name);
  });

  test.each([
    [{ name: 'My_Job' }, /"My_Job" cannot name an application/],
    [{ name: 'a,metadata.name=b' }, /cannot name an application/],
    [{ conf: ['spark.speculaton=true'] }, /Did you mean spark\.speculation/],
    [{ env: ['TOKEN'] }, /--env takes NAME=VALUE/],
  ])('is refused with %j', (options, cause) => {
    expect(() => draft(options)).toThrow(cause);
  });
});

describe('a dry run', () => {
  const files = {
    'base.yaml': 'spec: { source: "1", driver: { env: [{ name: A, value: base }] } }',
    'job.ts': '',
    'data/a.csv': '',
  };
  const dryRun = (words) => brazier(['submit', '--dry-run', ...words.split(' ')], { cwd: folderOf(files) });

  test("passes the words after -- to the manifest's program, and --env outranks a role's", async () => {
    const { spec } = parse((await dryRun('-f base.yaml --env A=mine -- job.ts b')).stdout);
    expect(spec).toEqual({
      source: '1',
      arguments: ['job.ts', 'b'],
      env: [{ name: 'A', value: 'mine' }],
      driver: { env: [] },
    });
  });

  test.each([
    ['data/a.csv', /a\.csv is no program/],
    ['job.ts --include data', /data is a folder/],
    ['-f base.yaml --include data/a.csv', /name the program/],
    ['job.ts --conf spark.executor.instances=four', /executor\.instances/],
    ['job.ts --conf spark.master=local', /spark\.master is set by the operator/],
  ])('refuses %s', async (words, cause) => {
    expect(await dryRun(words)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
  });
});

describe('a base manifest', () => {
  const read = (text) => readBaseManifest(join(folderOf({ 'base.yaml': text }), 'base.yaml'));

  test('reads as it does to kubectl', () => {
    const text = '\ufeff---\r\nspec:\r\n  arguments: [2025-01-31, 12:30]\r\n  suspend: no\r\n---\r\n';
    expect(read(text).spec).toEqual({ arguments: ['2025-01-31', '12:30'], suspend: false });
  });

  test.each([
    ['', /holds 0 objects/],
    ['spec: {}\n---\nspec: {}', /holds 2 objects/],
    ['kind: Job', /expected "BrazierApplication"/],
    ['executor: {}', /Unrecognized key: "executor"/],
    ['spec:\n\tpriority: 1', /line 2/],
  ])('%j is refused', (text, cause) => {
    expect(() => read(text)).toThrow(cause);
  });
});

test('a log that is resumed loses and repeats no line', () => {
  const line = (fraction, text) => `2025-01-01T00:00:01.${fraction}00000000Z ${text}`;
  const log = [line(1, 'a'), line(2, 'same'), line(2, 'same'), line(2, ''), line(4, 'b'), line(3, 'other stream')];
  for (const cut of [0, 1, 2, 3, 4, 6]) {
    const position = new LogPosition();
    const printed = [log.slice(0, cut), log.slice(0, 1), log].flatMap((lines) => {
      position.resume();
      return lines.flatMap((each) => position.advance(each) ?? []);
    });
    expect(printed).toEqual(['a', 'same', 'same', '', 'b', 'other stream']);
  }
});

test("Brazier's log records are shown as text, and the program's JSON as it is", () => {
  const record = { level: 'warn', time: '2025-01-01T00:00:00Z', msg: 'Lost one.' };
  const own = JSON.stringify({ ...record, application: 'a', executor: '2' });
  expect(shownLine(own)).toMatch(/^[\d:]{8} WARN {2}Lost one\. executor=2$/);
  for (const line of [JSON.stringify(record), '{"level": cut off']) expect(shownLine(line)).toBe(line);
});

function envFor(server) {
  const config = {
    clusters: [{ name: 'test', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'me', user: {} }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'me' } }],
  };
  return { KUBECONFIG: join(folderOf({ config: JSON.stringify(config) }), 'config') };
}

test('an application whose creation got no answer is found, and owns its program', async ({ onTestFinished }) => {
  let application, patch;
  const server = createServer(async (request, response) => {
    const answer = (object) => response.writeHead(object ? 200 : 404).end(JSON.stringify(object));
    if (request.method === 'GET') return answer(application);
    const body = await json(request);
    if (request.method === 'PATCH') return answer((patch = body));
    if (body.kind === 'ConfigMap') return answer({ metadata: { name: 'program', namespace: 'default' } });
    application = { ...body, metadata: { ...body.metadata, uid: 'created' } };
    return response.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const options = { env: envFor(`http://127.0.0.1:${server.address().port}`), cwd: folderOf({ 'job.ts': '' }) };
  const submitted = brazier(['submit', 'job.ts', '--name', 'job', '--detach', '--context', 'test'], options);
  expect(await linesOf(submitted)).toEqual(['job']);
  expect(patch.metadata.ownerReferences).toMatchObject([{ uid: 'created' }]);
});

describe('without a cluster', () => {
  test('a missing kubeconfig is named', async () => {
    const { code, stderr } = await brazier(['status', '--kubeconfig', 'absent.yaml']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('The kubeconfig absent.yaml cannot be used')]);
  });

  test('an unknown context and a server that is down are named', async () => {
    const server = `https://127.0.0.1:${await freePort()}`;
    const env = envFor(server);
    expect((await brazier(['logs', 'a', '--context', 'typo'], { env })).stderr).toContain('"typo"');
    expect((await brazier(['delete', 'a', '--context', 'test'], { env })).stderr).toContain(`${server} failed`);
  });
});

test('a shell on the cluster drops the program of its manifest, and its options need --cluster', async () => {
  const cwd = folderOf({ 'base.yaml': 'spec: { source: "1", priority: 2 }' });
  const options = ['-f', 'base.yaml', '--idle-timeout', '60', '--dry-run'];
  const { stdout } = await brazier(['shell', '--cluster', ...options], { cwd });
  expect(parse(stdout).spec).toEqual({
    priority: 2,
    shell: { terminal: false, idleTimeoutSeconds: 60 },
    dynamicAllocation: { enabled: true },
    timeToLiveSeconds: 3600,
  });
  expect(await brazier(['shell', ...options], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('unless you add --cluster'),
  });
});
