import type { Call } from '../../engine/engine.js';

/** This is a call of a DataFrame's method. It knows the calls that made the DataFrames which it reads. */
export interface QueryCall extends Call {
  inputs?: QueryCall[];
  /** This is the text of a `sql` call, without its values. */
  sql?: string;
  /** This is set once the call is resolved, if it draws numbers from a seed. */
  isSeeded?: boolean;
}

/** Lists a call and all that lead to it, each after its inputs. A chain may be too long for recursion. */
export function callsLeadingTo(last: QueryCall): QueryCall[] {
  const ordered = new Set<QueryCall>();
  const stack = [last];
  while (stack.length > 0) {
    const call = stack.at(-1)!;
    const unlisted = call.inputs?.find((input) => !ordered.has(input));
    if (unlisted) stack.push(unlisted);
    else ordered.add(stack.pop()!);
  }
  return [...ordered];
}
