import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';
import type * as Esbuild from 'esbuild';

const COMMONJS_PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];

let esbuild: typeof Esbuild | undefined;

/** Only a .js file can be CommonJS, and as in Node's own detection, only one that parses as such. */
export function isModuleSource(file: string, source: string): boolean {
  if (!file.endsWith('.js')) return true;
  try {
    compileFunction(source, COMMONJS_PARAMETERS);
    return false;
  } catch {
    return true;
  }
}

/** Closures travel as source text, so this only drops types and lowers what this Node lacks: no `keepNames`. */
export function compileModule(file: string, source: string): string {
  return transform(source, { sourcefile: file, loader: /ts$/.test(file) ? 'ts' : 'js', sourcemap: 'inline' });
}

export function transform(source: string, options: Esbuild.TransformOptions): string {
  // A short-lived process for each file starts sooner than a thread and a service, and leaves nothing running.
  process.env.ESBUILD_WORKER_THREADS ??= '0';
  esbuild ??= createRequire(import.meta.url)('esbuild') as typeof Esbuild;
  try {
    const target = `node${process.versions.node}`;
    return esbuild.transformSync(source, { target, charset: 'utf8', sourcesContent: false, ...options }).code;
  } catch (error) {
    const [first] = (error as Partial<Esbuild.TransformFailure>).errors ?? [];
    throw first ? new SyntaxError(describeMessage(first)) : error;
  }
}

export function describeMessage({ text, location }: Esbuild.Message): string {
  if (!location) return text;
  const { file, line, column, lineText } = location;
  const excerpt = lineText.length > 200 ? '' : `\n  ${lineText}\n  ${' '.repeat(column)}^`;
  return `${text}, at ${file}:${line}:${column + 1}${excerpt}`;
}
