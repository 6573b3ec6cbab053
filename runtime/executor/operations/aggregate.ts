import { revive } from '../../closure/revive.js';
import type { Combiner } from '../../plan/operation.js';
import { ColumnBuilder } from '../../values/column.js';
import { KeyIndex } from '../../values/key-index.js';
import type { Flow } from '../flow.js';
import type { Tail } from '../loop-compiler.js';
import type { TaskRun } from '../task-run.js';

export async function aggregate(run: TaskRun, input: Flow, { create, merge }: Combiner): Promise<Flow> {
  const combining: Tail = {
    id: `combine ${create?.codeId} ${merge.codeId}`,
    wants: 'pair',
    before: 'const { index, combiners, create, merge } = sink;',
    each: (key, value) => `const id = index.add(${key});
      if (id === combiners.length) combiners.push(${create ? `create(${value})` : value});
      else combiners.set(id, merge(combiners.get(id), ${value}));`,
  };
  const index = new KeyIndex();
  const combiners = new ColumnBuilder();
  await input.drain(combining, { index, combiners, create: create && revive(create), merge: revive(merge) });
  return run.flow([{ keys: index.keys.column(), values: combiners.column() }]);
}
