// Compiles the source to dist/. `--no-check` skips the type check, and `--no-types` the declarations too.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { bundleModules } from './bundle-modules.mjs';
import { writeEntryFiles } from './entry-files.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const files = globSync(['runtime/**', 'operator/**', 'cli/**']);
const isSource = (file) => file.endsWith('.ts');

// The output of a source file that was moved or deleted must not linger.
for (const built of globSync('dist/**/*.{js,d.ts}')) {
  const source = built.replace(/^dist\//, '').replace(/\.(js|d\.ts)$/, '.ts');
  if (!existsSync(source)) rmSync(built);
}
const { metafile } = await build({
  entryPoints: files.filter((file) => isSource(file) && !file.endsWith('.d.ts')),
  outdir: 'dist',
  outbase: '.',
  format: 'esm',
  target: 'node20.19',
  metafile: true,
});
for (const [output, { exports }] of Object.entries(metafile.outputs)) {
  const [, entry] = /^dist\/runtime\/(\w+)\.js$/.exec(output) ?? [];
  if (entry) writeEntryFiles(entry, exports);
}
// zod is bundled into one file, with its licence, because loading its many files slows every program's start.
const banner = { js: `/* zod:\n${readFileSync(new URL('LICENSE', import.meta.resolve('zod/package.json')))}*/` };
const zod = { entryPoints: ['runtime/shared/settings/zod.ts'], outfile: 'dist/runtime/shared/settings/zod.js' };
await build({ ...zod, banner, bundle: true, minifyWhitespace: true, format: 'esm', target: 'node20.19' });
bundleModules({
  driver: 'index.js',
  sql: 'sql.js',
  executor: 'executor/executor.js',
  slot: 'executor/slot/slot-main.js',
});
for (const asset of files.filter((file) => !isSource(file))) cpSync(asset, `dist/${asset}`);
chmodSync('dist/cli/main.js', 0o755);

const tsc = (...args) =>
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args], { stdio: 'inherit' });
if (process.argv.includes('--no-check')) {
  tsc('--noCheck');
} else if (!process.argv.includes('--no-types')) {
  const projects = ['tsconfig.json', ...files.filter((file) => file.endsWith('/tsconfig.json'))];
  for (const project of projects) tsc('--project', project);
}
