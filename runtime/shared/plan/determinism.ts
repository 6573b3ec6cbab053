import type { Dependency, Determinism } from './node.js';
import type { Operation } from './operation.js';

const LEVELS: Determinism[] = ['determinate', 'unordered', 'indeterminate'];

function worst(levels: Determinism[]): Determinism {
  return LEVELS[levels.reduce((most, level) => Math.max(most, LEVELS.indexOf(level)), 0)];
}

function whenOrderMatters(level: Determinism): Determinism {
  return level === 'unordered' ? 'indeterminate' : level;
}

/** Tells what a rerun gives through one dependency. For a shuffle, that is the determinism of its map stage. */
export function determinismThrough(dependency: Dependency): Determinism {
  const level = dependency.parent.determinism;
  if (dependency.kind !== 'shuffle') return level;
  if (dependency.partitioner.kind === 'roundRobin') return whenOrderMatters(level);
  return dependency.combiner ? worst([level, 'unordered']) : level;
}

export function determinismOf(operation: Operation, dependencies: Dependency[], orderSensitive: boolean): Determinism {
  const input = worst(dependencies.map(determinismThrough));
  if (orderSensitive) return whenOrderMatters(input);
  return worst([input, ownDeterminismOf(operation)]);
}

/** Says what an operation gives for the same input. The switch has no default, so a new operation must be listed. */
function ownDeterminismOf(operation: Operation): Determinism {
  switch (operation.kind) {
    case 'sql':
      return operation.isRepeatable ? 'unordered' : 'indeterminate';
    // The order of their output changes when they spill.
    case 'aggregate':
    case 'group':
    case 'cogroup':
    case 'join':
      return 'unordered';
    case 'slice':
    case 'range':
    case 'scan':
    case 'write':
    case 'step':
    case 'partitions':
    case 'fold':
    case 'reduce':
    case 'sampleKeys':
    case 'count':
    case 'limit':
    case 'concat':
    case 'cartesian':
    case 'sort':
    case 'writeCheckpoint':
    case 'readCheckpoint':
    case 'localCheckpoint':
      return 'determinate';
  }
}
