// Module hooks. They never look at what the next hook returns, so they serve as Node's synchronous and asynchronous kinds.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import type { LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { OWN_CODE, OWN_ENTRY } from '../own-package.js';
import { compileModule, isModuleSource } from './compile.js';

const IMPLIED_ENDINGS = ['.ts', '.js', '/index.ts', '/index.js'];

export const resolve: ResolveHook = (specifier, context, next) => {
  if (specifier === 'brazier') return { url: OWN_ENTRY.href, shortCircuit: true };
  const { parentURL } = context;
  const isRelative = /^\.\.?(\/|$)/.test(specifier);
  const file = isRelative && isUsers(parentURL) && findSibling(new URL(specifier, parentURL));
  if (!file) return next(specifier, context);
  const importAttributes = file.endsWith('.json') ? { type: 'json' } : context.importAttributes;
  return { url: pathToFileURL(realpathSync(file)).href, importAttributes, shortCircuit: true };
};

export const load: LoadHook = (url, context, next) => {
  if (!isUsers(url)) return next(url, context);
  const file = fileURLToPath(url);
  if (!/\.m?[jt]s$/.test(file)) return next(url, context);
  const source = readFileSync(file, 'utf8');
  if (!isModuleSource(file, source)) return next(url, context);
  return { format: 'module', source: compileModule(file, source), shortCircuit: true };
};

function isUsers(url: string | undefined): boolean {
  return (
    url !== undefined && url.startsWith('file:') && !url.includes('/node_modules/') && !url.startsWith(OWN_CODE.href)
  );
}

/** TypeScript lets `./a.js`, and under some settings `./a`, mean `./a.ts`. */
function findSibling(url: URL): string | undefined {
  if (url.search || url.hash) return undefined;
  const path = fileURLToPath(url);
  const candidates = [path, path.replace(/\.(m?)js$/, '.$1ts'), ...IMPLIED_ENDINGS.map((ending) => path + ending)];
  return candidates.find((candidate) => {
    try {
      return statSync(candidate).isFile();
    } catch {
      return false;
    }
  });
}
