import { BrazierError } from '../../shared/errors.js';
import { StorageLevel } from '../../shared/plan/storage-level.js';
import { check } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';

export function persist(recipe: Recipe, level: StorageLevel): void {
  const levels = Object.keys(StorageLevel);
  check(levels.includes(level), 'A storage level', `one of ${levels.join(', ')}`, level);
  const current = recipe.labels.storageLevel;
  if (current !== 'NONE' && current !== level) {
    const problem = `Cannot change the storage level of an RDD from ${current} to ${level}.`;
    throw new BrazierError('ALREADY_PERSISTED', `${problem} Call unpersist() first.`);
  }
  recipe.label({ storageLevel: level });
}

export function unpersist(recipe: Recipe): void {
  if (recipe.labels.storageLevel === 'NONE') return;
  recipe.label({ storageLevel: 'NONE' });
  if (recipe.node) recipe.engine.driver.backend.unpersist(recipe.id);
}
