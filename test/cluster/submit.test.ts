import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inCluster } from '../../scripts/cluster/cluster.mjs';
import { folderOf, linesOf, start } from '../support/command.js';
import { LODASH_PROGRAM_PRINTS, lodashProgram } from '../support/lodash-program.js';

const PATIENCE = { timeout: 120_000, interval: 250 };
const SMALL = { coreRequest: '50m', memory: '512m' };

const kubectl = (...args) => linesOf(start(...inCluster('kubectl', ...args)).ended);

/** The commands for one application, whose base manifest asks for small pods. */
function application(name, cwd, spec = {}) {
  writeFileSync(join(cwd, 'base.yaml'), JSON.stringify({ spec: { driver: SMALL, executor: SMALL, ...spec } }));
  onTestFinished(async () => void (await kubectl('delete', 'bapp', name, '--ignore-not-found')));
  const brazier = (...args) => start(...inCluster('brazier', ...args), { cwd });
  return {
    brazier,
    submit: (...args) => brazier('submit', '-f', 'base.yaml', '--name', name, ...args),
    configMaps: () => kubectl('get', 'configmaps', '-l', `brazier.dev/application=${name}`, '-o', 'name'),
  };
}

test('submit runs several files that call lodash in a task, and the name then serves a run that fails', async () => {
  const { brazier, submit, configMaps } = application('slugs', lodashProgram());
  const program = ['src/main.ts', '--include', 'mark.txt'];

  const printed = await linesOf(submit(...program).ended);
  expect(printed.filter((line) => line.endsWith('!'))).toEqual(LODASH_PROGRAM_PRINTS);
  expect(await linesOf(brazier('logs', 'slugs').ended)).toEqual(printed);

  const refused = await submit(...program, '-f', join(folderOf({ 'typo.yaml': 'spec: { executer: {} }' }), 'typo.yaml'))
    .ended;
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('spec.executer')]);
  expect(await linesOf(brazier('status').ended)).toContainEqual(expect.stringMatching(/^slugs +Succeeded/));

  const failed = await submit(...program, '--', 'fail').ended;
  expect(failed.stdout).toMatch(/this title has no slug[^]*lib\/slug\.ts:5/);
  expect(failed.stderr).toContain('slugs: Failed');
  expect(failed.code).toBe(1);

  await linesOf(brazier('delete', 'slugs').ended);
  expect((await brazier('status', 'slugs').ended).stderr).toContain('There is no application slugs');
  await expect.poll(configMaps, PATIENCE).toEqual([]);
});

test('a second submit attaches to the running application, whose UI is forwarded', async () => {
  const program = `import { SparkContext } from 'brazier';
    await SparkContext.create();
    console.log('started as', process.argv[2]);
    setInterval(() => {}, 1000);`;
  const { brazier, submit, configMaps } = application('nightly', folderOf({ 'main.ts': program }));

  const first = submit('main.ts', '--', 'first');
  await expect.poll(() => first.output.stdout, PATIENCE).toContain('started as first');
  first.child.kill('SIGINT');
  expect((await first.ended).code).toBe(130);

  const retry = submit('main.ts', '--', 'second');
  await expect.poll(() => retry.output.stdout, PATIENCE).toContain('started as first');
  expect(await configMaps()).toHaveLength(1);

  const following = brazier('logs', '-f', '-n', 'default', 'nightly');
  await expect.poll(() => following.output.stdout, PATIENCE).toContain('started as first');

  const ui = brazier('ui', 'nightly');
  await expect.poll(() => ui.output.stdout, PATIENCE).toContain('http://');
  const url = `${/http:\S+/.exec(ui.output.stdout)[0]}/api/v1/applications`;
  const get = 'fetch(process.argv[1]).then((response) => response.text()).then(console.log)';
  const answer = await linesOf(start(...inCluster(process.execPath, '-e', get, url)).ended);
  const status = JSON.parse((await linesOf(brazier('status', 'nightly', '--json').ended)).join(''));
  expect(JSON.parse(answer.join(''))).toMatchObject([{ id: status.applicationId }]);

  await linesOf(brazier('delete', 'nightly').ended);
  expect(await retry.ended).toMatchObject({ stderr: expect.stringContaining('deleted before it finished') });
  expect((await retry.ended).code).toBeGreaterThan(0);
  expect((await ui.ended).code).toBe(0);
  await following.ended;
});

test("submit prints every attempt's log once, and exits with the last driver's code", async () => {
  const source = 'console.log(`attempt ${process.env.BRAZIER_ATTEMPT}`); process.exit(3);';
  const restartPolicy = { type: 'OnFailure', onFailureRetries: 1, onFailureRetryInterval: 2 };
  const { submit } = application('flaky', folderOf(), { source, restartPolicy });
  expect(await submit().ended).toMatchObject({ code: 3, stdout: 'attempt 1\nattempt 2\n' });
});

test('a mistyped field of the base manifest is refused, and nothing is left', async () => {
  const { submit, configMaps } = application('typo', folderOf({ 'main.ts': '1;' }), { executors: {} });
  const { code, stderr } = await submit('main.ts').ended;
  expect([code, stderr]).toEqual([1, expect.stringContaining('unknown field "spec.executors"')]);
  expect(await configMaps()).toEqual([]);
});
