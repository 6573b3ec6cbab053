import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inCluster } from '../../scripts/cluster/cluster.mjs';
import { folderOf, start } from '../support/command.js';
import { MODULES_PROGRAM_RESULT, modulesProgram, resultIn } from '../support/modules-program.js';

const SMALL = { coreRequest: '50m', memory: '512m' };

/** Resolves to all that `brazier submit` printed. */
async function submit(name, cwd, spec, ...args) {
  writeFileSync(join(cwd, 'base.yaml'), JSON.stringify({ spec: { driver: SMALL, executor: SMALL, ...spec } }));
  onTestFinished(async () => {
    await start(...inCluster('kubectl', 'delete', 'bapp', name, '--ignore-not-found')).ended;
  });
  const command = inCluster('brazier', 'submit', '-f', 'base.yaml', '--name', name, ...args);
  const { stdout, stderr } = await start(...command, { cwd }).ended;
  return stdout + stderr;
}

test('a submitted program loads its modules on executors, and follows its tsconfig.json', async () => {
  const output = await submit('modules', modulesProgram(), {}, 'src/main.ts');
  expect(resultIn(output)).toEqual(MODULES_PROGRAM_RESULT);
  expect(output).toMatch(/A slot loaded \S+lib\/services\.ts/);
});

test("an inline program's stack names main.ts and the line that threw", async () => {
  const source = `import { SparkContext } from 'brazier';
    await using sc = await SparkContext.create();
    await sc.range(1)
      .map((n: any) => n.missing.member)
      .map((n) => n)
      .count();`;
  expect(await submit('inline-stack', folderOf(), { source })).toContain('/app/program/main.ts:4:');
});
