// These steps keep rows at random.
import { literalOf } from '../../../shared/sql/values/literal.js';
import { call } from '../expressions/call.js';
import { precompute, Typed, valueOfAttribute } from '../expressions/expression.js';
import { BOOLEAN, DOUBLE } from '../expressions/types.js';
import { rand } from '../functions/general.js';
import type { Context } from '../text/context.js';
import { scopeOf } from './compute.js';
import { project, where } from './project.js';
import type { Relation } from './relation.js';

/** The chance of more copies than the table of chances lists is below this. */
const NEGLIGIBLE_CHANCE = 1e-12;
export const MAX_COPIES_FRACTION = 100;

/** Keeps the rows whose draw is from `lower` up to `upper`. One seed gives each row the same draw every time. */
export function sampleBetween(
  relation: Relation,
  lower: number,
  upper: number,
  seed: number | undefined,
  context: Context,
): Promise<Relation> {
  const isKept = (draw: Typed) =>
    new Typed(`(${draw} >= ${literalOf(lower)} AND ${draw} < ${literalOf(upper)})`, BOOLEAN);
  return where(relation, call('sample', [rand(seed).expression], isKept), context);
}

/** Gives the chance of at most 0, 1, 2 and more copies, for a Poisson distribution with this mean. */
function cumulativeChances(mean: number): number[] {
  let chance = Math.exp(-mean);
  const sums = [chance];
  while (sums.length <= mean || chance > NEGLIGIBLE_CHANCE) {
    chance *= mean / sums.length;
    sums.push(sums.at(-1)! + chance);
  }
  return sums;
}

export async function sampleWithReplacement(
  relation: Relation,
  fraction: number,
  seed: number | undefined,
  context: Context,
): Promise<Relation> {
  const scope = scopeOf(relation, context);
  const draw = precompute(await rand(seed).expression.resolve(scope), scope);
  const copies = `list_filter(${literalOf(cumulativeChances(fraction))}, lambda chance: chance <= ${draw.sql})`;
  precompute({ sql: `unnest(${copies})`, type: DOUBLE, name: 'copy', traits: { isGenerator: true } }, scope);
  const columns = relation.columns.map((column) => valueOfAttribute(column));
  return project(relation, columns, scope);
}
