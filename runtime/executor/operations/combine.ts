// The code that this makes runs for each record. It merges a record's value into the combiner of its key.
import { revive } from '../../shared/closure/revive.js';
import type { Combiner } from '../../shared/plan/operation.js';
import { reviveReducer } from '../../shared/record-functions/in-place.js';
import { MAX_BUFFERED_KEYS, MIN_SLICED_LENGTH } from '../../shared/values/key-index.js';
import type { Flow } from '../pipeline/flow.js';
import type { Tail } from '../pipeline/loop-compiler.js';
import type { CombinerTable } from '../spill/aggregator.js';

/** For a table this large, records are buffered and looked up together. A smaller one stays in the processor's cache. */
const MIN_KEYS_TO_BUFFER = 4096;
const MAX_SMALL_FIELDS = 16;

export function combine(input: Flow, { create, merge }: Combiner, table: CombinerTable): void | Promise<void> {
  const combining: Tail = {
    id: `combine ${create?.codeId} ${merge.codeId} ${merge.copying}`,
    wants: 'pair',
    before: BEFORE_LOOP,
    each: recordCode,
    after: 'if (buffered > 0) flush(buffered, areNumbers);',
  };
  const buffer = {
    ids: new Int32Array(MAX_BUFFERED_KEYS),
    numbers: new Float64Array(MAX_BUFFERED_KEYS),
    objects: new Array<unknown>(MAX_BUFFERED_KEYS).fill(null),
    // An object that a step changes for each record must be merged before the next record is computed.
    mayBufferObjects: !input.mayReuseValues,
    isSmallObject,
  };
  return input.drain(combining, { table, ...buffer, ...reviveReducer(merge, create && revive(create)) });
}

/** No memory is reserved for the buffer, so it takes only objects and arrays that refer to nothing of unknown size. */
function isSmallObject(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.length <= MAX_SMALL_FIELDS && value.every(isSmallField);
  let count = 0;
  for (const name in value) {
    count++;
    if (count > MAX_SMALL_FIELDS || !isSmallField((value as Record<string, unknown>)[name])) return false;
  }
  return value.constructor === Object;
}

function isSmallField(field: unknown): boolean {
  // A longer string may be a slice, which keeps alive all the text that it was cut from.
  if (typeof field === 'string') return field.length < MIN_SLICED_LENGTH;
  if (typeof field === 'object') return field === null || field instanceof Date;
  return typeof field === 'number' || typeof field === 'boolean' || field === undefined;
}

/** The buffered values are either all numbers, which then need no boxes, or all objects. */
const BEFORE_LOOP = `const { table, start, reduce, ids, numbers, objects, mayBufferObjects, isSmallObject } = sink;
  let buffered = 0;
  let areNumbers = true;
  function flush(count, fromNumbers) {
    const { index, combiners } = table;
    index.addBuffered(count, ids);
    if (fromNumbers) {
      for (let j = 0; j < count; j++) {
        ${mergeCode('ids[j]', 'numbers[j]')}
      }
    } else {
      combiners.prefetch(ids, count);
      for (let j = 0; j < count; j++) {
        ${mergeCode('ids[j]', 'objects[j]')}
      }
    }
    ${countCode('count', 'ids[count - 1]')}
  }`;

function recordCode(key: string, value: string): string {
  return `const isNumber = typeof ${value} === 'number';
    const isBufferable = table.index.size >= ${MIN_KEYS_TO_BUFFER} &&
      (buffered === 0 || isNumber === areNumbers) &&
      (isNumber || (mayBufferObjects && isSmallObject(${value})));
    if (isBufferable && table.index.buffer(${key}, buffered)) {
      if (isNumber) numbers[buffered] = ${value};
      else objects[buffered] = ${value};
      areNumbers = isNumber;
      buffered++;
      if (buffered === ${MAX_BUFFERED_KEYS} || buffered === table.untilCheck) {
        flush(buffered, areNumbers);
        buffered = 0;
      }
    } else {
      if (buffered > 0) {
        flush(buffered, areNumbers);
        buffered = 0;
      }
      const { index, combiners } = table;
      const id = index.add(${key});
      ${mergeCode('id', value)}
      ${countCode('1', 'id')}
    }`;
}

function mergeCode(id: string, value: string): string {
  return `if (${id} === combiners.length) combiners.push(start(${value}));
    else combiners.set(${id}, reduce(combiners.get(${id}), ${value}));`;
}

/** The table may spill at its check, and then has a new index. */
function countCode(count: string, lastId: string): string {
  return `table.untilCheck -= ${count};
    if (table.untilCheck === 0) {
      table.lastId = ${lastId};
      table.check();
    }`;
}
