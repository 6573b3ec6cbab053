// These module hooks never look at what the next hook returns, so Node can run them synchronously or asynchronously.
import { existsSync, readFileSync } from 'node:fs';
import type { LoadHook, ResolveHook } from 'node:module';
import { pathToFileURL } from 'node:url';
import { compileModule, isModuleSource } from './compile.js';
import { isUserFile, ownEntryFile, pathOf, realPathOf } from './files.js';
import { resolveUserImport } from './resolve.js';

export const resolve: ResolveHook = (specifier, context, next) => {
  const file = ownEntryFile(specifier) ?? userFileNamedBy(specifier, context.parentURL);
  if (!file) return next(specifier, context);
  const importAttributes = file.endsWith('.json') ? { type: 'json' } : context.importAttributes;
  return { url: pathToFileURL(file).href, importAttributes, shortCircuit: true };
};

export const load: LoadHook = (url, context, next) => {
  if (!isUserUrl(url) || !/\.m?[jt]s$/.test(pathOf(url))) return next(url, context);
  const file = pathOf(url);
  const source = readFileSync(file, 'utf8');
  if (!isModuleSource(file, source)) return next(url, context);
  return { format: 'module', source: compileModule(file, source), shortCircuit: true };
};

function userFileNamedBy(specifier: string, parentUrl: string | undefined): string | undefined {
  const isPlainUrl = isUserUrl(specifier) && !/[?#]/.test(specifier);
  if (isPlainUrl && existsSync(pathOf(specifier))) return realPathOf(pathOf(specifier));
  return isUserUrl(parentUrl) ? resolveUserImport(specifier, pathOf(parentUrl!)) : undefined;
}

function isUserUrl(url: string | undefined): boolean {
  return url !== undefined && url.startsWith('file:') && isUserFile(pathOf(url));
}
