import type { Captured } from '../../../shared/closure/captured.js';
import { idCounter } from './id-counter.js';

const newFunctionId = idCounter();

/** This is a user's TypeScript function that a query calls. It takes any arguments, nulls too, and runs in slots. */
export class UserFunction {
  /** A query calls the function by this name. */
  readonly name = `brazier_function_${newFunctionId()}`;

  constructor(
    readonly f: Captured<(...args: never[]) => unknown>,
    /** This is the type of its results, as DuckDB's SQL spells it. */
    readonly returnType: string,
  ) {}
}
