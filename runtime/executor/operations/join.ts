// A join streams its left side past a table of the right. If the right does not fit in memory, both are divided by
// hash and joined a bucket at a time. Only a bucket that still does not fit is sorted and merged, which is slower.
import type { CallSite } from '../../shared/closure/call-site.js';
import type { Operation } from '../../shared/plan/operation.js';
import type { StageNode } from '../../shared/plan/stage.js';
import { Grouper } from '../spill/grouper.js';
import { HashBuckets } from '../spill/hash-buckets.js';
import { JoinTable } from '../spill/join-table.js';
import type { SpillFile } from '../spill/spill-file.js';
import type { Batch } from '../../shared/values/column.js';
import type { Input } from './compute.js';
import type { Flow } from '../pipeline/flow.js';
import { addingPairs } from '../pipeline/loop-compiler.js';
import type { TaskRun } from '../pipeline/task-run.js';
import { grouping } from './grouping.js';
import { warnIfKeyTypesDiffer } from './key-type-warning.js';
import { endToEnd } from './partitions.js';

type Kept = Extract<Operation, { kind: 'join' }>;
type Values = Iterable<unknown> & { length: number };

interface Join {
  run: TaskRun;
  site: CallSite;
  kept: Kept;
}

const [LEFT, RIGHT] = [0, 1];
const SIDES = 2;

const dividing = addingPairs('divide');

export async function join(run: TaskRun, node: StageNode, inputs: Input[], kept: Kept): Promise<Flow> {
  warnIfKeyTypesDiffer(run, node);
  const { site } = node;
  const grouper = new Grouper(run.workspace, SIDES);
  const rightInput = await inputs[RIGHT]();
  await rightInput.drain(grouping, { grouper, input: RIGHT });
  if (!grouper.hasSpilled) return probed({ run, site, kept }, await inputs[LEFT](), grouper);

  const f = (groups: Values[]) => groups[RIGHT];
  const right = run.flow(grouper.groups()).through({ kind: 'flatMapValues', f, codeId: 'join-right', site });
  const rights = await divide(run, right);
  const lefts = await divide(run, await inputs[LEFT]());
  return run.flow(bucketByBucket({ run, site, kept }, lefts, rights));
}

async function divide(run: TaskRun, side: Flow): Promise<SpillFile[]> {
  const buckets = new HashBuckets(run.workspace);
  await side.drain(dividing, buckets);
  return buckets.close();
}

function* bucketByBucket(join: Join, lefts: SpillFile[], rights: SpillFile[]): Generator<Batch> {
  for (const [bucket, left] of lefts.entries()) yield* joinFiles(join, left, rights[bucket]);
}

/** Flows from files are never async, so neither is this. */
function* joinFiles(join: Join, left: SpillFile, right: SpillFile): Generator<Batch> {
  const { run } = join;
  const grouper = new Grouper(run.workspace, SIDES);
  void run.flow(right).drain(grouping, { grouper, input: RIGHT });
  right.remove();
  const joined = grouper.hasSpilled ? merged(join, left, grouper) : probed(join, run.flow(left), grouper);
  yield* joined.batches() as Iterable<Batch>;
  left.remove();
}

function probed({ run, site, kept }: Join, left: Flow, right: Grouper): Flow {
  const held = right.takeTable();
  const table = new JoinTable(held.index, held.inputs[RIGHT], kept.keepLeft, kept.keepRight);
  const matched = left.through({ kind: 'probe', f: table, codeId: '', site });
  const joined = kept.keepRight ? endToEnd(run, [matched, run.flow(table.unmatched())]) : matched;
  return joined.onExhausted(() => right.release());
}

function merged({ run, site, kept }: Join, left: SpillFile, grouper: Grouper): Flow {
  void run.flow(left).drain(grouping, { grouper, input: LEFT });
  const f = (groups: Values[]) => matches(groups[LEFT], groups[RIGHT], kept);
  return run.flow(grouper.groups()).through({ kind: 'flatMapValues', f, codeId: 'join', site });
}

function* matches(lefts: Values, rights: Values, { keepLeft, keepRight }: Kept): Generator<unknown> {
  for (const left of lefts.length === 0 && keepRight ? [null] : lefts) {
    for (const right of rights.length === 0 && keepLeft ? [null] : rights) yield [left, right];
  }
}
