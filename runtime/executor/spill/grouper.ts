import { MIB } from '../../shared/settings/units.js';
import type { Pairs } from '../../shared/values/column.js';
import type { LazyPairs } from '../../shared/values/frames.js';
import { Group } from '../../shared/values/group.js';
import { LazyColumn, valueIn } from '../../shared/values/lazy-column.js';
import { KeyIndex } from '../../shared/values/key-index.js';
import { sizeOf } from '../../shared/values/size.js';
import { GroupedRows } from './grouped-rows.js';
import { mergedGroups, type GroupLimits } from './merged-groups.js';
import { idsByHash } from './sorted-rows.js';
import { SortedRuns } from './sorted-runs.js';
import { Spillable } from './spillable.js';
import type { Workspace } from './workspace.js';

/** A larger group is not made into an array. */
const MAX_ARRAY_BYTES = 16 * MIB;

/** A group table holds the keys of all inputs together, and the values of each input apart. */
interface GroupTable {
  index: KeyIndex;
  inputs: GroupedRows[];
}

/** Gathers the values of each key, from one input or several. */
export class Grouper extends Spillable {
  private table: GroupTable;
  private readonly runs: SortedRuns[];
  /** The values of lazy columns take more memory once they are built, as they are in a group's array. */
  private lazyRows = 0;
  private builtBytes = 0;

  constructor(workspace: Workspace, inputs: number) {
    super(workspace);
    this.table = emptyTable(inputs);
    this.runs = this.table.inputs.map(() => new SortedRuns(workspace, 'hash'));
  }

  get hasSpilled(): boolean {
    return this.runs.some((runs) => !runs.isEmpty);
  }

  add(input: number, key: unknown, value: unknown): void {
    const { index, inputs } = this.table;
    inputs[input].add(index.add(key), value);
    if (--this.untilCheck === 0) this.check();
  }

  addAll(input: number, { keys, values }: LazyPairs): void {
    if (values instanceof LazyColumn) {
      const { index, inputs } = this.table;
      inputs[input].addAll(values, (row) => index.add(valueIn(keys, row)));
      this.lazyRows += values.length;
      this.builtBytes += values.length * sizeOf(values.get(0));
      this.countAll(values.length);
    } else {
      for (let i = 0; i < values.length; i++) this.add(input, valueIn(keys, i), values[i]);
    }
  }

  /** Empties the table, and returns what it held. */
  takeTable(): GroupTable {
    const { table } = this;
    this.table = emptyTable(table.inputs.length);
    for (const input of table.inputs) input.seal(table.index.size);
    return table;
  }

  /** Gives each key with its group or, if there are several inputs, with an array of a group for each. */
  *groups(): Generator<Pairs> {
    const bytesEach = Math.max(this.bytesPerRecord, this.builtBytes / Math.max(1, this.lazyRows));
    const maxArrayLength = Math.min(Math.ceil(MAX_ARRAY_BYTES / bytesEach), this.maxRecords);
    const limits = { batchSize: this.batchSize(), maxArrayLength };
    if (!this.hasSpilled) {
      const forLargeGroup = this.workspace.reserve();
      yield* groupsInMemory(this.takeTable(), limits, (length) => forLargeGroup.growTo(length * bytesEach));
      forLargeGroup.release();
      return this.release();
    }
    this.spill();
    this.release();
    const mergers = this.runs.map((runs) => runs.merge((neighbours) => neighbours.batches(limits.batchSize)));
    yield* mergedGroups(mergers, limits, this.workspace);
  }

  protected measure(): number {
    const { index, inputs } = this.table;
    return inputs.reduce((sum, input) => sum + input.bytes, index.bytes);
  }

  protected spill(): void {
    this.workspace.running.count('memoryBytesSpilled', Math.round(this.measure()));
    const { index, inputs } = this.takeTable();
    const ids = idsByHash(index);
    inputs.forEach((input, i) => {
      if (input.rows.length > 0) this.runs[i].add(pairsInOrder(ids, index, input, this.batchSize()));
    });
  }
}

function emptyTable(inputs: number): GroupTable {
  return { index: new KeyIndex('copies'), inputs: Array.from({ length: inputs }, () => new GroupedRows()) };
}

function* pairsInOrder(ids: Uint32Array, index: KeyIndex, input: GroupedRows, batchSize: number): Generator<Pairs> {
  const { rows, starts, values } = input;
  const batchIds = new Uint32Array(batchSize);
  const batchRows = new Uint32Array(batchSize);
  let count = 0;
  const batch = () => ({
    keys: index.gather(batchIds.subarray(0, count)),
    values: values.gather(batchRows.subarray(0, count)),
  });
  for (let i = 0; i < ids.length; i++) {
    for (let at = starts[ids[i]]; at < starts[ids[i] + 1]; at++) {
      batchIds[count] = ids[i];
      batchRows[count] = rows[at];
      if (++count < batchSize) continue;
      yield batch();
      count = 0;
    }
  }
  if (count > 0) yield batch();
}

/** Tells whether there is memory to build all values of a group of this length. */
type CanBuild = (length: number) => boolean;

function* groupsInMemory(
  { index, inputs }: GroupTable,
  { batchSize, maxArrayLength }: GroupLimits,
  canBuild: CanBuild,
): Generator<Pairs> {
  const readers = inputs.map((input) => groupReaderOf(input, maxArrayLength, canBuild));
  for (let id = 0; id < index.size;) {
    const keys: unknown[] = [];
    const values: unknown[] = [];
    for (let taken = 0; id < index.size && taken < batchSize; id++) {
      const groups = readers.map((groupOf) => groupOf(id));
      for (const group of groups) taken += group.length;
      keys.push(index.keyAt(id));
      values.push(groups.length === 1 ? groups[0] : groups);
    }
    yield { keys, values };
  }
}

/** The result must be given rising ids. */
function groupReaderOf({ rows, starts, values }: GroupedRows, maxArrayLength: number, canBuild: CanBuild) {
  const gather = values.inOrderOf(rows);
  return (id: number): unknown[] | Group => {
    const from = starts[id];
    const to = starts[id + 1];
    if (to - from <= maxArrayLength) return gather(from, to);
    // Lazy columns give new objects at each pass, so a change to one would be lost, as it is for a group on disk.
    if (!values.asOneColumn && canBuild(to - from)) {
      const built = gather(from, to);
      return new Group(built.length, () => built.values());
    }
    return new Group(to - from, function* () {
      for (let at = from; at < to; at++) yield values.get(rows[at]);
    });
  };
}
