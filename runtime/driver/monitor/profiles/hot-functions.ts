import {
  GARBAGE_COLLECTOR,
  keyOfFrame,
  WAITING,
  type CallNode,
  type Frame,
} from '../../../shared/profiles/call-tree.js';

/** Times are in milliseconds. */
export interface HotFunction extends Frame {
  /** This includes the packages and built-in functions that it calls, and none of the user's other functions. */
  ownTime: number;
}

/** Divides a stage's sampled milliseconds. The `ownTime` of the functions sums to `user`. */
export interface TimeSpent {
  user: number;
  brazier: number;
  garbage: number;
  waiting: number;
  /** The hottest function comes first. */
  functions: HotFunction[];
}

/** A function of a package counts as the user's when the loop over the records calls it, as in `map(_.kebabCase)`. */
function isUsers({ owner }: CallNode, caller: CallNode | undefined): boolean {
  return owner === 'user' || (owner === 'package' && caller?.owner === 'brazier' && caller.file === '');
}

export function timeSpentIn(calls: CallNode[]): TimeSpent {
  const spent = { user: 0, brazier: 0, garbage: 0, waiting: 0 };
  const functions = new Map<string, HotFunction>();
  const functionOf = (call: CallNode) => {
    const { name, file, line, owner } = call;
    const key = keyOfFrame(call);
    if (!functions.has(key)) functions.set(key, { name, file, line, owner, ownTime: 0 });
    return functions.get(key)!;
  };
  // For each call, this holds the user's function that its time counts for, if there is one.
  const charged: (HotFunction | undefined)[] = [];
  for (const call of calls) {
    // A function that pulls from an iterator is not to blame for the steps before it, which Brazier then runs.
    const outer = call.owner === 'brazier' ? undefined : charged[call.caller];
    const hot = isUsers(call, calls[call.caller]) ? functionOf(call) : outer;
    charged.push(hot);
    const time = call.selfTime / 1000;
    if (call.name === WAITING) spent.waiting += time;
    else if (call.name === GARBAGE_COLLECTOR) spent.garbage += time;
    else if (!hot) spent.brazier += time;
    else {
      spent.user += time;
      hot.ownTime += time;
    }
  }
  const sampled = [...functions.values()].filter(({ ownTime }) => ownTime > 0);
  return { ...spent, functions: sampled.sort((a, b) => b.ownTime - a.ownTime) };
}
