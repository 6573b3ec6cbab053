import { callSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import { BrazierError } from '../errors.js';
import { PairOperators } from './pairs.js';

export class Actions<T> extends PairOperators<T> {
  async collect(): Promise<T[]> {
    return (await this.run<T>('collect')).flat();
  }

  async count(): Promise<number> {
    const counts = await this.run<number>('count', { operation: { kind: 'count' } });
    return counts.reduce((total, [count]) => total + count, 0);
  }

  async reduce(f: (a: T, b: T) => T): Promise<T> {
    const site = callSite();
    const partials = (await this.run<T>('reduce', { operation: { kind: 'reduce', f: capture(f, site) } }, site)).flat();
    if (partials.length === 0) throw new BrazierError('EMPTY_RDD', 'reduce was called on an empty collection.');
    return partials.reduce((a, b) => f(a, b));
  }
}
