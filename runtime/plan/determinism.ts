import type { Dependency, Determinism } from './node.js';
import type { Operation } from './operation.js';

const LEVELS: Determinism[] = ['determinate', 'unordered', 'indeterminate'];

/** The order of their output changes when they spill. */
const UNORDERING: Operation['kind'][] = ['aggregate', 'group', 'cogroup', 'join'];

function worst(levels: Determinism[]): Determinism {
  return LEVELS[levels.reduce((most, level) => Math.max(most, LEVELS.indexOf(level)), 0)];
}

function whenOrderMatters(level: Determinism): Determinism {
  return level === 'unordered' ? 'indeterminate' : level;
}

/** What a rerun gives through one dependency. For a shuffle, that is the determinism of its map stage. */
export function determinismThrough(dependency: Dependency): Determinism {
  const level = dependency.parent.determinism;
  if (dependency.kind !== 'shuffle') return level;
  if (dependency.partitioner.kind === 'roundRobin') return whenOrderMatters(level);
  return dependency.combiner ? worst([level, 'unordered']) : level;
}

export function determinismOf(operation: Operation, dependencies: Dependency[], orderSensitive: boolean): Determinism {
  const input = worst(dependencies.map(determinismThrough));
  if (orderSensitive) return whenOrderMatters(input);
  return UNORDERING.includes(operation.kind) ? worst([input, 'unordered']) : input;
}
