import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { compileFunction } from 'node:vm';
import type * as Esbuild from 'esbuild';
import { addThisGetters } from './arrow-this.js';
import { tsconfigOf } from './tsconfig.js';

const COMMONJS_PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];

/**
 * These are the options of tsconfig.json that change what a TypeScript file does when it runs. `verbatimModuleSyntax` is
 * left out, because it would stop programs that import a type without saying so.
 */
const RUN_TIME_OPTIONS = ['experimentalDecorators', 'target', 'useDefineForClassFields'];

type Options = Esbuild.TransformOptions & { sourcefile: string; tsconfigRaw?: Esbuild.TsconfigRaw };

/** Tells whether a file is an ES module. As in Node's own detection, a .js file is one unless it parses as CommonJS. */
export function isModuleSource(file: string, source: string): boolean {
  if (!file.endsWith('.js')) return !file.endsWith('.cjs');
  try {
    compileFunction(source, COMMONJS_PARAMETERS);
    return false;
  } catch {
    return true;
  }
}

export function loaderOf(file: string): Esbuild.Loader {
  if (file.endsWith('.tsx')) return 'tsx';
  return file.endsWith('ts') ? 'ts' : 'js';
}

/** Closures travel as source text, so this only drops types and lowers what this Node lacks. It adds no helper calls. */
export function compileModule(file: string, source: string): string {
  return transform(source, { sourcefile: file, loader: loaderOf(file), sourcemap: 'inline' });
}

/** Compiles code that is about to run. */
export function transform(source: string, options: Options): string {
  return addThisGetters(runEsbuild(source, options).code);
}

/** Compiles code under the tsconfig.json that applies to `options.sourcefile`. */
export function runEsbuild(source: string, options: Options): Esbuild.TransformResult {
  const esbuild = loadEsbuild();
  const configured = options.loader === 'js' ? {} : runTimeOptionsOf(resolve(options.sourcefile));
  const tsconfigRaw = { compilerOptions: { ...configured, ...options.tsconfigRaw?.compilerOptions } };
  const target = `node${process.versions.node}`;
  try {
    return esbuild.transformSync(source, { target, charset: 'utf8', sourcesContent: false, ...options, tsconfigRaw });
  } catch (error) {
    const [first] = (error as Partial<Esbuild.TransformFailure>).errors ?? [];
    throw first ? new SyntaxError(describeMessage(first)) : error;
  }
}

/** A short-lived process for each file starts sooner than a thread and a service, and leaves nothing running. */
function loadEsbuild(): typeof Esbuild {
  const isChosenByUser = process.env.ESBUILD_WORKER_THREADS !== undefined;
  process.env.ESBUILD_WORKER_THREADS ??= '0';
  const esbuild = createRequire(import.meta.url)('esbuild') as typeof Esbuild;
  // If tsx or the program has loaded esbuild already, it still starts a thread, which never answers if it sees this.
  if (!isChosenByUser) delete process.env.ESBUILD_WORKER_THREADS;
  return esbuild;
}

export function runTimeOptionsOf(file: string): Record<string, unknown> {
  const options = Object.entries(tsconfigOf(file)?.compilerOptions ?? {});
  return Object.fromEntries(options.filter(([name]) => RUN_TIME_OPTIONS.includes(name)));
}

export function describeMessage({ text, location }: Esbuild.Message): string {
  if (!location) return text;
  const { file, line, column, lineText } = location;
  const excerpt = lineText.length > 200 ? '' : `\n  ${lineText}\n  ${' '.repeat(column)}^`;
  return `${text}, at ${file}:${line}:${column + 1}${excerpt}`;
}
