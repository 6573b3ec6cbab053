// These functions cache and checkpoint DataFrames.
import { callSite } from '../../../shared/closure/call-site.js';
import { BrazierError } from '../../../shared/errors.js';
import { StorageLevel } from '../../../shared/plan/storage-level.js';
import { check } from '../../arguments.js';
import type { CheckpointOptions } from '../../checkpoint/options.js';
import type { Recipe } from '../../engine/recipe.js';
import { throughOrderedTable } from '../relations/partitions.js';
import { Plan } from './plan.js';

export interface Cached {
  level: StorageLevel;
  /** This plan reads the kept rows. */
  plan: Plan;
  /** This plan computes them. */
  original: Plan;
  free(): void;
}

export function cache(original: Plan, level: StorageLevel, current?: Cached): Cached {
  const levels = Object.keys(StorageLevel);
  check(levels.includes(level), 'A storage level', `one of ${levels.join(', ')}`, level);
  if (current?.level === level) return { ...current, plan: original };
  if (current) {
    const problem = `Cannot change the storage level of a DataFrame from ${current.level} to ${level}.`;
    throw new BrazierError('ALREADY_PERSISTED', `${problem} Call unpersist() first.`);
  }
  let table: { unpersist(): void } | undefined;
  let isFreed = false;
  const plan = original.next('cache', (relation, { engine }) => {
    if (isFreed) return relation;
    return throughOrderedTable(relation, (query) => {
      const made = engine.cache(query, level);
      table = made;
      return made;
    });
  });
  const free = () => {
    isFreed = true;
    table?.unpersist();
  };
  return { level, plan, original, free };
}

function checkpointWith(plan: Plan, operator: string, mark: (recipe: Recipe) => void): Plan {
  const marked = (recipe: Recipe) => {
    mark(recipe);
    return recipe;
  };
  return plan.next(operator, (relation, { engine }) =>
    throughOrderedTable(relation, (query) => engine.checkpoint(query, marked)),
  );
}

export function checkpoint(plan: Plan, options: CheckpointOptions): Plan {
  const site = callSite();
  return checkpointWith(plan, 'checkpoint', (recipe) => recipe.engine.checkpoints.addReliable(recipe, options, site));
}

export function localCheckpoint(plan: Plan): Plan {
  const site = callSite();
  return checkpointWith(plan, 'localCheckpoint', (recipe) => recipe.engine.checkpoints.addLocal(recipe, site));
}
