import { existsSync, readFileSync } from 'node:fs';
import { BoundedCache } from '../bounded-cache.js';
import { BrazierError } from '../errors.js';
import { isUserFile, pathOf } from '../program/files.js';
import { isNative } from '../values/native.js';
import { Unsendable } from '../values/unsendable.js';
import { formatSite, type CallSite } from './call-site.js';
import type { Captured } from './captured.js';
import { DRIVER_CODE, isInDriverCode } from './driver-code.js';
import { internalsOf } from './inspect.js';
import { currentSandbox } from './jest-sandbox.js';
import './records.js';
import { valuesAround } from './refusal-trace.js';
import { FinalRefusal } from './refusals.js';
import { sourceOf } from './source.js';
import { exportsSharingStateWith, findExport, type ModuleExport } from './user-modules.js';
import { USES, write } from './writer.js';

/** Bundlers mark the code of each package with a comment or a key that holds its path. */
const BUNDLED_PACKAGE = /^(\/\/ |\/\/#region |\/\*\*\*\/ ")\S*node_modules\//m;
const KEEP_EXTERNAL = 'The program is a bundle that holds packages: keep packages external (--packages=external).';

const selfContained = new BoundedCache<string, Captured>(1000);
const listeners = new Set<(captured: Captured) => void>();

/** Takes a snapshot of any value that tasks need: a function, a zero, or an object that holds several. */
export function capture<T>(value: T, site: CallSite): Captured<T> {
  try {
    const captured = isSelfContained(value) ? writeOnce(value, site) : writeOrLoad(value, site);
    for (const listener of listeners) listener(captured);
    return captured;
  } catch (error) {
    throw error instanceof Unsendable ? refusalOf(value, site, error) : error;
  }
}

/** Calls the listener with each value that this thread captures, until the returned function is called. */
export function onCapture(listener: (captured: Captured) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function isSelfContained(value: unknown): value is () => unknown {
  if (typeof value !== 'function' || Object.keys(value).length > 0) return false;
  if (isNative(value)) return false;
  const { form, variables, outerThis } = sourceOf(value);
  return form === 'arrow' && variables.length === 0 && !outerThis;
}

/** A loop makes the same arrow function anew each time, and asking the inspector about it is most of a small job. */
function writeOnce<T extends () => unknown>(f: T, site: CallSite): Captured<T> {
  const key = `${site.file}:${site.line} ${f.name} ${sourceOf(f).expression}`;
  return selfContained.get(key, () => writeOrLoad(f, site)) as Captured<T>;
}

/**
 * Copies all that can be copied. Where that fails, the innermost value that a module of the user's exports is left for
 * executors to load, and the writing starts again.
 */
function writeOrLoad<T>(value: T, site: CallSite): Captured<T> {
  const loaded = new Map<object, ModuleExport>();
  // Trimming would change the bytes, and so the stored fingerprint, of a function that can travel without it. So it
  // starts with the second attempt, except under Jest.
  let trimsImports = currentSandbox() !== undefined;
  for (;;) {
    try {
      return write(value, site, { loaded, trimsImports });
    } catch (error) {
      if (!(error instanceof Unsendable)) throw error;
      if (trimsImports) for (const [each, exported] of exportsAround(error)) loaded.set(each, exported);
      trimsImports = true;
    }
  }
}

/** Throws the refusal if no module can provide the value. */
function exportsAround(refusal: Unsendable): [object, ModuleExport][] {
  if (refusal instanceof FinalRefusal) throw refusal;
  const search = findExport(valuesAround(refusal));
  if (search.found) return [...exportsSharingStateWith(search.value, search.found), [search.value, search.found]];
  throw Object.assign(refusal, { advice: search.obstacle ?? adviceOf(refusal) });
}

/** In a bundle, a package's code looks like the user's own, so the advice covers both. */
function adviceOf(refusal: Unsendable): string {
  if (!valuesAround(refusal).some(isInBundle)) return refusal.advice;
  return refusal.advice === '' ? KEEP_EXTERNAL : `${KEEP_EXTERNAL} If the code is your own: ${refusal.advice}`;
}

function isInBundle(value: object): boolean {
  const file = typeof value === 'function' ? pathOf(internalsOf(value).location?.script.url ?? '') : '';
  return isUserFile(file) && existsSync(file) && BUNDLED_PACKAGE.test(readFileSync(file, 'utf8'));
}

function refusalOf(value: unknown, site: CallSite, error: Unsendable): BrazierError {
  const { what, advice } = isInDriverCode(error) ? DRIVER_CODE : error;
  const isData = typeof value !== 'function' && !error.path.includes(USES) && !what.includes('function');
  const path = error.path.replaceAll(`${USES}.`, USES).replace(/^( → |\.)/, '');
  const verb = isData ? 'holds' : 'uses';
  const finding = path === '' ? `is ${what}` : `${verb} ${path}, ${what}`;
  const problem = `The ${isData ? 'value' : 'function'} at ${formatSite(site)} ${finding}`;
  return new BrazierError('NOT_SERIALIZABLE', `${problem}, which cannot be sent to executors. ${advice}`.trim());
}
