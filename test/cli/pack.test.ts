import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { list } from 'tar';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { brazier, folderOf, linesOf, ROOT } from '../support/command.js';
import { LODASH_PROGRAM_PRINTS, lodashProgram } from '../support/lodash-program.js';

const dryRun = (cwd, ...args) => brazier(['submit', '--dry-run', '--name', 'job', ...args], { cwd });

/** Packs the project and deletes it, so that only the archive can serve. */
async function pack(project, ...args) {
  const manifests = (await linesOf(dryRun(project, ...args))).join('\n');
  const [configMap, application] = parseAllDocuments(manifests).map((document) => document.toJS());
  expect(application.spec.sourceConfigMap).toEqual({ name: configMap.metadata.name, main: 'program.tgz' });
  rmSync(project, { recursive: true });
  return join(folderOf({ 'program.tgz': Buffer.from(configMap.binaryData['program.tgz'], 'base64') }), 'program.tgz');
}

const runArchive = (archive, ...args) =>
  brazier(['run', '--master', 'local[1]', archive, ...args], { env: { TMPDIR: folderOf() } });

test('a file that the program names beside itself gets a warning until it is included', async () => {
  const main =
    "new URL('../rates.csv', import.meta.url); new URL('./output.csv', import.meta.url); new URL('.', import.meta.url);";
  const project = folderOf({ 'src/main.ts': main, 'rates.csv': 'EUR,2' });
  expect(await dryRun(project, 'src/main.ts')).toMatchObject({
    code: 0,
    stderr: 'The program names rates.csv, which is not packed. If it reads that file, add --include rates.csv.\n',
  });
  expect(await dryRun(project, 'src/main.ts', '--include', 'rates.csv')).toMatchObject({ code: 0, stderr: '' });
});

test('the warning finds a call of several lines, quotes the name, and skips comments and absolute paths', async () => {
  const main = `// new URL('./old.csv', import.meta.url)
    new URL(${JSON.stringify(process.execPath)}, import.meta.url);
    new URL(
      './my rates.csv',
      import.meta.url,
    );`;
  const { stderr } = await dryRun(folderOf({ 'main.ts': main, 'my rates.csv': '', 'old.csv': '' }), 'main.ts');
  expect(stderr).toMatch(/^The program names my rates\.csv, .* --include 'my rates\.csv'\.\n$/);
});

test("a packed program calls lodash in a task, and its stack traces name the user's lines", async () => {
  const archive = await pack(lodashProgram(), 'src/main.ts', '--include', 'mark.txt');
  const paths = [];
  list({ file: archive, sync: true, onReadEntry: ({ path }) => paths.push(normalize(path)) });
  expect(paths).toContain('node_modules/lodash/lodash.js');
  expect(paths.filter((path) => !path.startsWith('node_modules/lodash/'))).toEqual([
    'brazier-program.json',
    'lib/slug.ts',
    'mark.txt',
    'package.json',
    'src/main.ts',
  ]);
  expect(await linesOf(runArchive(archive))).toEqual(LODASH_PROGRAM_PRINTS);
  expect((await runArchive(archive, 'fail')).stderr).toMatch(/this title has no slug[^]*lib\/slug\.ts:5/);
});

test('a linked workspace package is packed, and an installed brazier is not', async () => {
  const project = folderOf({
    'app/main.ts':
      "import { SparkContext } from 'brazier'; import { n } from 'shared'; console.log(n, SparkContext.name);",
    'app/node_modules/brazier/index.js': "throw new Error('the wrong copy');",
    'shared/package.json': '{ "type": "module", "exports": "./index.js" }',
    'shared/index.js': 'export const n = 42;',
  });
  symlinkSync('../../shared', join(project, 'app/node_modules/shared'));
  expect(await linesOf(runArchive(await pack(project, 'app/main.ts')))).toEqual(['42 SparkContext']);
});

test('the same program gives the same manifests, wherever it lies', async () => {
  const [first, second] = await Promise.all([1, 2].map(() => linesOf(dryRun(folderOf({ 'a.ts': '1;' }), 'a.ts'))));
  expect(first).toEqual(second);
});

test('an archive of format 1 still runs', async () => {
  const archive = join(ROOT, 'test/cli/fixtures/program-v1.tgz');
  expect(await linesOf(runArchive(archive))).toEqual(['packed with format 1']);
});

test('a file that is no archive is refused', async () => {
  const { code, stderr } = await runArchive(join(folderOf({ 'broken.tgz': 'not gzip' }), 'broken.tgz'));
  expect([code, stderr]).toEqual([1, expect.stringMatching(/INVALID_PROGRAM.*broken\.tgz/)]);
});

test.each([
  ['native', 'build/addon.node', /native is a native addon[^]*Build an image/],
  ['heavy', 'table.bin', /1 MiB of a ConfigMap.*heavy \(\d+ KiB\)[^]*Build an image/],
])('a %s package is refused, with the way out', async (name, file, advice) => {
  const project = folderOf({ 'main.ts': `import '${name}';`, [`node_modules/${name}/index.js`]: '' });
  mkdirSync(join(project, 'node_modules', name, 'build'));
  writeFileSync(join(project, 'node_modules', name, file), randomBytes(1_100_000));
  expect(await dryRun(project, 'main.ts')).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(advice) });
});

test('an import that is missing is named with its line', async () => {
  const { stderr } = await dryRun(folderOf({ 'main.ts': "\nimport './absent.js';" }), 'main.ts');
  expect(stderr).toMatch(/absent\.js.*main\.ts:2/);
});
