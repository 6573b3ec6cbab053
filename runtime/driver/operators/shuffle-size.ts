import { totalmem } from 'node:os';
import { BrazierError } from '../../shared/errors.js';
import { formatCount } from '../../shared/format.js';
import { formatSite } from '../../shared/closure/call-site.js';
import { formatBytes, MIB } from '../../shared/settings/units.js';
import type { Recipe } from '../engine/recipe.js';

/** The driver keeps the size of what each map task wrote for each reducer. That takes at most this much. */
const BYTES_PER_SEGMENT = 4.25;
const ALWAYS_FITS = 64 * MIB;
const MAX_BYTES = 4096 * MIB;

/** Refuses, before any task runs, a shuffle whose map statuses the driver could not hold. */
export function checkShuffleSize({ operator, site }: Recipe, maps: number, reducers: number): void {
  const bytes = maps * reducers * BYTES_PER_SEGMENT;
  if (bytes <= ALWAYS_FITS) return;
  const limit = Math.min(MAX_BYTES, totalmem(), process.constrainedMemory() || Infinity);
  if (bytes <= limit) return;
  const shape = `${formatCount(maps)} partitions into ${formatCount(reducers)}`;
  const problem = `The ${operator} at ${formatSite(site)} would shuffle ${shape}.`;
  const cause = `Its map statuses would take ${formatBytes(bytes)} on the driver, and the limit is ${formatBytes(limit)}.`;
  const advice = 'Give it fewer partitions, or call coalesce before it.';
  throw new BrazierError('SHUFFLE_TOO_LARGE', `${problem} ${cause} ${advice}`);
}
