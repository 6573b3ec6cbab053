// Turns the planner's relations into nodes for the scheduler.
import type { NodeSpec } from '../../../shared/plan/node-spec.js';
import type { Dependency, PlanNode, ShuffleDependency } from '../../../shared/plan/node.js';
import type { FileSource } from '../../../shared/sql/files/plans.js';
import type {
  FragmentInput,
  FragmentOperation,
  FragmentSplit,
  TableHeader,
} from '../../../shared/sql/fragments/fragment.js';
import type { PostgresSource } from '../../../shared/sql/postgres/plans.js';
import type { Field } from '../../../shared/sql/schema/field.js';
import type { Input, Relation, Task } from '../planner/relations/relation.js';
import type { UserFunction } from '../query/user-function.js';

/** An origin says where an input's rows come from. `fields` are the columns as they are stored. */
export type Origin =
  | { kind: 'files'; source: FileSource }
  | { kind: 'postgres'; source: PostgresSource }
  | { kind: 'exchange'; shuffle: ShuffleDependency; fields: Field[] }
  | { kind: 'rows'; node: PlanNode; fields: Field[] }
  | { kind: 'pieces'; node: PlanNode; fields: Field[]; header: TableHeader };

interface FragmentOptions extends Pick<FragmentOperation, 'output' | 'threads' | 'disabledOptimizers'> {
  origins: ReadonlyMap<Input, Origin>;
  functions: Iterable<UserFunction>;
}

export function fragmentOf({ tasks, isRepeatable }: Relation, options: FragmentOptions): NodeSpec {
  const inputs: Record<string, FragmentInput> = {};
  const dependencies: Dependency[] = [];
  for (const input of new Set(tasks.flatMap(({ reads }) => reads.map((read) => read.input)))) {
    const origin = options.origins.get(input)!;
    if (origin.kind === 'files' || origin.kind === 'postgres') {
      inputs[input.name] = origin;
      continue;
    }
    const common = { dependency: dependencies.length, fields: origin.fields };
    inputs[input.name] =
      origin.kind === 'pieces'
        ? { ...common, kind: 'pieces', header: origin.header }
        : { ...common, kind: origin.kind };
    dependencies.push(origin.kind === 'exchange' ? origin.shuffle : narrowDependency(origin.node, input, tasks));
  }
  const functions = [...options.functions]
    .filter(({ name }) => tasks.some(({ sql }) => sql.includes(name)))
    .map(({ name, returnType, f }) => ({ name, returnType, f }));
  const { output, threads, disabledOptimizers } = options;
  const operation: FragmentOperation = {
    kind: 'sql',
    inputs,
    output,
    functions,
    isRepeatable,
    threads,
    disabledOptimizers,
  };
  return { operation, dependencies, splits: tasks.map(splitOf) };
}

function narrowDependency(parent: PlanNode, input: Input, tasks: Task[]): Dependency {
  const partitions = tasks.map(({ reads }) =>
    reads.flatMap((read) => (read.input === input && read.part !== undefined ? [read.part as number] : [])),
  );
  return { kind: 'listed', parent, partitions };
}

function splitOf({ sql, reads }: Task): FragmentSplit {
  return { sql, parts: reads.map(({ input, part }) => [input.name, part]) };
}
