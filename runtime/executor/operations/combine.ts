// The code that this makes runs for each record. It merges a record's value into the combiner of its key.
import { revive } from '../../shared/closure/revive.js';
import type { Combiner } from '../../shared/plan/operation.js';
import { reviveReducer } from '../../shared/record-functions/in-place.js';
import { MAX_ADDED_AT_ONCE } from '../../shared/values/key-index.js';
import type { Flow } from '../pipeline/flow.js';
import type { Tail } from '../pipeline/loop-compiler.js';
import type { CombinerTable } from '../spill/aggregator.js';

/** For a table this large, records are buffered and looked up together. A smaller one stays in the processor's cache. */
const MIN_KEYS_TO_BUFFER = 4096;

export function combine(input: Flow, { create, merge }: Combiner, table: CombinerTable): void | Promise<void> {
  const combining: Tail = {
    id: `combine ${create?.codeId} ${merge.codeId} ${merge.copying}`,
    wants: 'pair',
    before: BEFORE_LOOP,
    each: recordCode,
    after: 'if (buffered > 0) flush(buffered);',
  };
  const buffer = {
    bufferedKeys: new Array<unknown>(MAX_ADDED_AT_ONCE).fill(null),
    bufferedValues: new Float64Array(MAX_ADDED_AT_ONCE),
    ids: new Int32Array(MAX_ADDED_AT_ONCE),
  };
  return input.drain(combining, { table, ...buffer, ...reviveReducer(merge, create && revive(create)) });
}

const BEFORE_LOOP = `const { table, start, reduce, bufferedKeys, bufferedValues, ids } = sink;
  let buffered = 0;
  function flush(count) {
    const { index, combiners } = table;
    index.addAll(bufferedKeys, count, ids);
    for (let j = 0; j < count; j++) {
      ${mergeCode('ids[j]', 'bufferedValues[j]')}
    }
    ${countCode('count', 'ids[count - 1]')}
  }`;

/** No object is buffered, since the steps could change it as they go on to the next records. */
function recordCode(key: string, value: string): string {
  return `if (table.index.size >= ${MIN_KEYS_TO_BUFFER} && typeof ${value} === 'number' && typeof ${key} !== 'object') {
      bufferedKeys[buffered] = ${key};
      bufferedValues[buffered] = ${value};
      buffered++;
      if (buffered === ${MAX_ADDED_AT_ONCE} || buffered === table.untilCheck) {
        flush(buffered);
        buffered = 0;
      }
    } else {
      if (buffered > 0) {
        flush(buffered);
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
