// These RDDs have no parent and read no file.
import type { NodeSpec } from '../../shared/plan/node-spec.js';
import type { RangeSplit } from '../../shared/plan/operation.js';
import { encodeRecords } from '../../shared/values/frames.js';
import { check, checkInteger, checkPartitions } from '../arguments.js';
import type { Engine } from '../engine/engine.js';
import { Recipe } from '../engine/recipe.js';

export function parallelize(engine: Engine, records: Iterable<unknown>, numSlices: number): Recipe {
  check(Symbol.iterator in Object(records), 'What parallelize takes', 'an array or another iterable', records);
  const all = Array.isArray(records) ? records : [...records];
  const splits = slices(all.length, numSlices).map(([start, end]) => encodeRecords(all.slice(start, end)));
  return source(engine, 'parallelize', { operation: { kind: 'slice' }, splits });
}

export function range(engine: Engine, start: number, end: number, step: number, numSlices: number): Recipe {
  checkInteger('The start', start);
  checkInteger('The end', end);
  check(Number.isSafeInteger(step) && step !== 0, 'The step', 'a whole number other than 0', step);
  const length = Math.max(0, Math.ceil((end - start) / step));
  const splitOf = ([from, to]: number[]): RangeSplit => ({ start: start + from * step, step, count: to - from });
  return source(engine, 'range', { operation: { kind: 'range' }, splits: slices(length, numSlices).map(splitOf) });
}

export function empty(engine: Engine): Recipe {
  return source(engine, 'emptyRDD', { operation: { kind: 'slice' }, splits: [] });
}

function source(engine: Engine, operator: string, spec: NodeSpec): Recipe {
  return new Recipe(engine, operator, [], () => spec);
}

/** Cuts where Spark does. It counts in bigints because the product can pass 2^53. */
function slices(length: number, numSlices: number): [start: number, end: number][] {
  checkPartitions(numSlices);
  const edge = (slice: number) => Number((BigInt(slice) * BigInt(length)) / BigInt(numSlices));
  return Array.from({ length: numSlices }, (_, slice) => [edge(slice), edge(slice + 1)]);
}
