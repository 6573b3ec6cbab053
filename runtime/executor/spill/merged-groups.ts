import type { Column, Pairs } from '../../shared/values/column.js';
import { Group } from '../../shared/values/group.js';
import { compareContents } from '../../shared/values/equality.js';
import type { Cursor, Merger } from './merger.js';
import { SpillFile } from './spill-file.js';
import type { Workspace } from './workspace.js';

export interface GroupLimits {
  /** A batch ends once its groups hold this many values. */
  batchSize: number;
  maxArrayLength: number;
}

/** Reads the spilled runs of each input side by side. A group too large for an array stays on disk. */
export function* mergedGroups(inputs: Merger[], limits: GroupLimits, workspace: Workspace): Generator<Pairs> {
  for (let next = smallestCursor(inputs); next;) {
    const keys: unknown[] = [];
    const values: unknown[] = [];
    for (let taken = 0; next && taken < limits.batchSize; next = smallestCursor(inputs)) {
      const { key, rank } = next;
      const groups = inputs.map((input) => takeGroup(input, key, rank, limits, workspace));
      for (const group of groups) taken += group.length;
      keys.push(key);
      values.push(groups.length === 1 ? groups[0] : groups);
    }
    yield { keys, values };
  }
}

function smallestCursor(inputs: Merger[]): Cursor | undefined {
  let first: Cursor | undefined;
  for (const { top } of inputs) {
    if (top && (!first || (top.rank - first.rank || compareContents(top.key, first.key)) < 0)) first = top;
  }
  return first;
}

function takeValues(input: Merger, key: unknown, rank: number, maxCount: number): unknown[] {
  const values: unknown[] = [];
  for (; values.length < maxCount && input.isAt(key, rank); input.advance()) values.push(input.top!.value);
  return values;
}

function takeGroup(input: Merger, key: unknown, rank: number, limits: GroupLimits, workspace: Workspace) {
  const values = takeValues(input, key, rank, limits.maxArrayLength);
  return input.isAt(key, rank) ? groupOnDisk(values, input, limits.batchSize, workspace) : values;
}

/** Writes the group of the input's current key to disk. `first` holds the values that were already taken for it. */
function groupOnDisk(first: unknown[], input: Merger, batchSize: number, workspace: Workspace): Group {
  const { key, rank } = input.top!;
  let length = first.length;
  function* batches(): Generator<Column> {
    for (let from = 0; from < first.length; from += batchSize) yield first.slice(from, from + batchSize);
    first.length = 0;
    while (input.isAt(key, rank)) {
      const values = takeValues(input, key, rank, batchSize);
      length += values.length;
      yield values;
    }
  }
  const file = new SpillFile<Column>(workspace).write(batches());
  return new Group(length, function* () {
    for (const batch of file) for (let i = 0; i < batch.length; i++) yield batch[i];
  });
}
