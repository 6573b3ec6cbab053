import type { Pairs } from '../../shared/values/column.js';
import { Merger, type RunOrder } from './merger.js';
import { SpillFile } from './spill-file.js';
import type { Workspace } from './workspace.js';

/** Each run in a merge keeps one piece and one batch in memory. */
const MAX_RUNS_MERGED = 32;

/** Holds the sorted runs that an operation has spilled, oldest first. */
export class SortedRuns {
  private runs: SpillFile<Pairs>[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly order: RunOrder,
  ) {}

  get isEmpty(): boolean {
    return this.runs.length === 0;
  }

  add(batches: Iterable<Pairs>): void {
    this.runs.push(new SpillFile<Pairs>(this.workspace).write(batches));
  }

  /**
   * Returns a merger of all runs. If there are too many, groups of them are first merged through `read` into longer
   * runs. Only neighbouring runs are merged, which keeps the order of equal keys.
   */
  merge(read: (merger: Merger) => Iterable<Pairs>): Merger {
    while (this.runs.length > MAX_RUNS_MERGED) {
      const waiting = this.runs;
      this.runs = [];
      while (waiting.length > 1 && waiting.length + this.runs.length > MAX_RUNS_MERGED) {
        const neighbours = waiting.splice(0, MAX_RUNS_MERGED);
        this.add(read(new Merger(neighbours, this.order)));
        for (const run of neighbours) run.remove();
      }
      this.runs.push(...waiting);
    }
    return new Merger(this.runs, this.order);
  }
}
