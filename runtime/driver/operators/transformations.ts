// These operators work on each partition alone.
//
// In all of this folder, the text of a function that a transformation sends to tasks is part of the fingerprints of
// users' stored checkpoints, and so are the names of its variables. test/checkpoints/release.test.ts notices a change.
import { capture } from '../../shared/closure/capture.js';
import type { NodeSpec } from '../../shared/plan/node-spec.js';
import type { Fold, PartitionsFunction, StepKind } from '../../shared/plan/operation.js';
import { Gathering } from '../../shared/record-functions/folds.js';
import { pipeThrough } from '../../shared/record-functions/pipe.js';
import { batchesOf } from '../../shared/record-functions/records.js';
import { check, checkFunction, checkInteger, checkSynchronous } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';

/** A function of whole partitions may return any of these. */
export type Records<U> = Iterable<U> | AsyncIterable<U> | Promise<Iterable<U> | AsyncIterable<U>>;

type PartitionOptions = Pick<NodeSpec, 'orderSensitive' | 'neverSpeculate'> & { preservesPartitioning?: boolean };

/** Calls `f` on each record. Executors compile neighbouring steps into one loop. */
export function step<T>(parent: Recipe, kind: StepKind, f: (record: T) => unknown): Recipe {
  checkFunction(kind, f);
  const site = parent.engine.callSite();
  const operation = { kind: 'step', step: kind, f: capture(f, site) } as const;
  // A step that cannot change a record's key leaves it in the right partition, which spares later shuffles.
  const keepsKeys = kind !== 'map' && kind !== 'flatMap';
  return parent.derive(kind, site, ({ partitioner }) => ({
    operation,
    partitioner: keepsKeys ? partitioner : undefined,
  }));
}

/** Replaces each partition by what the fold makes of it. */
export function foldEachPartition(parent: Recipe, operator: string, fold: Fold): Recipe {
  const site = parent.engine.callSite();
  const operation = { kind: 'fold', folder: capture(fold, site) } as const;
  return parent.derive(operator, site, () => ({ operation, orderSensitive: true }));
}

/** Replaces each partition by what `f` makes of it. */
export function mapEachPartition<T>(
  parent: Recipe,
  operator: string,
  f: (index: number, records: IterableIterator<T>) => Records<unknown>,
  { preservesPartitioning, ...traits }: PartitionOptions = {},
): Recipe {
  const site = parent.engine.callSite();
  const operation = { kind: 'partitions', f: capture(f as PartitionsFunction, site) } as const;
  return parent.derive(operator, site, ({ partitioner }) => ({
    operation,
    partitioner: preservesPartitioning ? partitioner : undefined,
    ...traits,
  }));
}

export function keyBy<T>(parent: Recipe, f: (record: T) => unknown): Recipe {
  checkSynchronous('keyBy', f);
  return parent.engine.asOperator('keyBy', () => step(parent, 'map', (record: T) => [f(record), record]));
}

export function mapPartitions<T>(
  parent: Recipe,
  f: (records: IterableIterator<T>) => Records<unknown>,
  preservesPartitioning: boolean,
): Recipe {
  checkFunction('mapPartitions', f);
  return mapEachPartition<T>(parent, 'mapPartitions', (_index, records) => f(records), { preservesPartitioning });
}

export function mapPartitionsWithIndex<T>(
  parent: Recipe,
  f: (index: number, records: IterableIterator<T>) => Records<unknown>,
  preservesPartitioning: boolean,
): Recipe {
  checkFunction('mapPartitionsWithIndex', f);
  return mapEachPartition(parent, 'mapPartitionsWithIndex', f, { preservesPartitioning });
}

export function glom(parent: Recipe): Recipe {
  return foldEachPartition(parent, 'glom', new Gathering());
}

export function batch(parent: Recipe, size: number): Recipe {
  checkInteger('The size of a batch', size, 1);
  return mapEachPartition(parent, 'batch', (_index, records) => batchesOf(records, size), { orderSensitive: true });
}

export function pipe(parent: Recipe, command: string | readonly string[], env: Record<string, string>): Recipe {
  const words = typeof command === 'string' ? wordsOf(command) : command;
  check(Array.isArray(words) && words.length > 0, 'A command', 'a program and its arguments', command);
  return mapEachPartition(parent, 'pipe', (_index, records) => pipeThrough(records, words, env), {
    orderSensitive: true,
  });
}

/** Cuts a command at the spaces outside quotes, and drops the quotes. */
function wordsOf(command: string): string[] {
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
