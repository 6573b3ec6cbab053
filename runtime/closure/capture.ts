import { BoundedCache } from '../bounded-cache.js';
import { BrazierError } from '../errors.js';
import { Unsendable } from '../values/unsendable.js';
import { formatSite, type CallSite } from './call-site.js';
import type { Captured } from './captured.js';
import './records.js';
import { sourceOf } from './source.js';
import { USES, write } from './writer.js';

const selfContained = new BoundedCache<string, Captured>(1000);

/** Takes a snapshot of any value that tasks need: a function, a zero, or an object that holds several. */
export function capture<T>(value: T, site: CallSite): Captured<T> {
  try {
    return isSelfContained(value) ? writeOnce(value, site) : write(value, site);
  } catch (error) {
    if (!(error instanceof Unsendable)) throw error;
    const isData = typeof value !== 'function' && !error.path.includes(USES) && !error.what.includes('function');
    const path = error.path.replaceAll(`${USES}.`, USES).replace(/^( → |\.)/, '');
    const verb = isData ? 'holds' : 'uses';
    const finding = path === '' ? `is ${error.what}` : `${verb} ${path}, ${error.what}`;
    const problem = `The ${isData ? 'value' : 'function'} at ${formatSite(site)} ${finding}`;
    throw new BrazierError('NOT_SERIALIZABLE', `${problem}, which cannot be sent to executors. ${error.advice}`.trim());
  }
}

function isSelfContained(value: unknown): value is () => unknown {
  if (typeof value !== 'function' || Object.keys(value).length > 0) return false;
  if (Function.prototype.toString.call(value).includes('[native code]')) return false;
  const { form, variables } = sourceOf(value);
  return form === 'arrow' && variables.length === 0;
}

/** A loop makes the same arrow function anew each time, and asking the inspector about it is most of a small job. */
function writeOnce<T extends () => unknown>(f: T, site: CallSite): Captured<T> {
  const key = `${site.file}:${site.line} ${f.name} ${sourceOf(f).expression}`;
  return selfContained.get(key, () => write(f, site)) as Captured<T>;
}
