/** Says whose code a function is. `node` also stands for V8's own work, such as collecting garbage. */
export type Owner = 'user' | 'package' | 'brazier' | 'node';

export interface Frame {
  /** The name is empty for an anonymous function. */
  name: string;
  /** The file is empty, and the line 0, for a function that has no source file. */
  file: string;
  line: number;
  owner: Owner;
}

/** This is a function as it was reached through one chain of callers. Event logs store it. */
export interface CallNode extends Frame {
  /** This is the index of the caller, which comes earlier in the list, or `NO_CALLER`. */
  caller: number;
  /** This counts the microseconds in which the function was at the top of the stack. */
  selfTime: number;
}

export const NO_CALLER = -1;

/** V8 gives these names to the samples that it takes outside any function. */
export const IDLE = '(idle)';
export const GARBAGE_COLLECTOR = '(garbage collector)';
/** This stands for all the time in which a task waits, whether it blocks or awaits. */
export const WAITING = '(waiting)';

/** Functions that call each other make a new chain of callers with almost every sample. */
const MAX_NODES = 2000;

export function keyOfFrame({ name, file, line }: Frame): string {
  return `${line} ${name} ${file}`;
}

/** Sums CPU samples by their stacks. */
export class CallTree {
  readonly nodes: CallNode[] = [];
  private readonly indexes = new Map<string, number>();

  /** Returns the index of the call. In a full tree, a new chain starts at the top, so that no function loses its time. */
  add(caller: number, frame: Frame, selfTime: number): number {
    const key = `${caller} ${keyOfFrame(frame)}`;
    let index = this.indexes.get(key);
    if (index === undefined) {
      if (this.nodes.length >= MAX_NODES && caller !== NO_CALLER) return this.add(NO_CALLER, frame, selfTime);
      const { name, file, line, owner } = frame;
      index = this.nodes.length;
      this.nodes.push({ name, file, line, owner, caller, selfTime: 0 });
      this.indexes.set(key, index);
    }
    this.nodes[index].selfTime += selfTime;
    return index;
  }

  merge(nodes: CallNode[]): void {
    const indexes: number[] = [];
    for (const node of nodes) indexes.push(this.add(indexes[node.caller] ?? NO_CALLER, node, node.selfTime));
  }
}
