import { BrazierError } from '../errors.js';
import { Unsendable } from '../values/unsendable.js';
import { formatSite, type CallSite } from './call-site.js';
import type { Captured } from './captured.js';
import './records.js';
import { USES, write } from './writer.js';

/** Takes a snapshot of any value that tasks need: a function, a zero, or an object that holds several. */
export function capture<T>(value: T, site: CallSite): Captured<T> {
  try {
    return write(value, site);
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
