import { travelsByName } from '../closure/by-name.js';
import type { CallSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import type { Captured } from '../closure/captured.js';
import { TRAVELS_AS, type Handle, type StandIn } from '../closure/handle.js';
import { revive } from '../closure/revive.js';
import { BrazierError, messageOf } from '../errors.js';
import type { AccumulatorUpdate } from '../plan/stage.js';
import { decodeRecords, encodeRecords } from '../values/frames.js';
import { Adding, UsersRules, type Rules, type Total } from './accumulator-rules.js';
import { deepCopy } from '../record-functions/copy.js';
import { shown } from '../record-functions/records.js';
import { runningTask, type RunningTask } from '../task/running-task.js';
import { WeakRegistry } from './weak-registry.js';

/**
 * Tasks add to an accumulator, and the driver reads it. Each partition of a stage counts once, whatever is retried.
 * @example
 * const errors = sc.collectionAccumulator<string>();
 * await sc.parallelize(['ok', 'bad']).filter((word) => word !== 'ok').foreach((word) => errors.add(word));
 * errors.value; // => ['bad']
 */
export interface Accumulator<Value, In = Value> {
  /** The id is unique within the process. */
  readonly id: number;
  /** An accumulator with a name is shown in the Web UI. */
  readonly name: string | undefined;
  /** This is the total so far. Only the driver can read it. */
  readonly value: Value;
  /**
   * Adds a value, in a task or on the driver.
   * @example
   * const total = sc.longAccumulator();
   * await sc.range(4).foreach((n) => total.add(n));
   * total.value; // => 6
   */
  add(addend: In): void;
  /**
   * Sets the accumulator back to its zero. Only the driver can do so.
   * @example
   * const total = sc.longAccumulator();
   * total.add(5);
   * total.reset();
   * total.value; // => 0
   */
  reset(): void;
}

/**
 * An accumulator of numbers also counts them.
 * @example
 * const prices = sc.doubleAccumulator();
 * await sc.parallelize([1, 2]).foreach((price) => prices.add(price));
 * [prices.sum, prices.count, prices.avg]; // => [3, 2, 1.5]
 */
export interface NumberAccumulator extends Accumulator<number> {
  /** The sum is the same as `value`. */
  readonly sum: number;
  /** This many numbers were added. */
  readonly count: number;
  /** The average is NaN until a number is added. */
  readonly avg: number;
}

interface Definition {
  id: number;
  name: string | undefined;
  numeric: boolean;
  rules: Captured;
}

interface Share<State> {
  state: State;
}

/** This holds the accumulators of all contexts of the process. In a slot it is empty. */
const originals = new WeakRegistry<Accumulating<unknown, never>>();

/** Each function of a task has its own copy of an accumulator, and all add to one share. */
const shares = new WeakMap<RunningTask, Map<number, Share<unknown>>>();

class Accumulating<State, In> implements Handle {
  readonly id: number;
  readonly name: string | undefined;
  private share: Share<State>;
  private task?: RunningTask;
  private failure?: BrazierError;
  /** This is set once the program has read the state, which the user's rules must then no longer change. */
  private isStateHeld = false;

  constructor(
    private readonly definition: Definition,
    private readonly rules: Rules<State, In>,
  ) {
    this.id = definition.id;
    this.name = definition.name;
    this.share = { state: rules.zero() };
  }

  get value(): unknown {
    this.isStateHeld = this.rules instanceof UsersRules;
    return this.state;
  }

  add(addend: In): void {
    const task = runningTask();
    if (task && task !== this.task) this.joinTask(task);
    if (this.isStateHeld) this.copyState();
    this.share.state = this.rules.add(this.share.state, addend);
  }

  reset(): void {
    this.checkOnDriver();
    this.share.state = this.rules.zero();
    this.failure = undefined;
  }

  /** Returns the task's share and the new value, as short text. The user's `merge` must not throw into the scheduler. */
  mergeShare(bytes: Uint8Array): { update: string; value: string } | undefined {
    try {
      const [other] = decodeRecords(bytes) as State[];
      const update = this.name && this.describe(other);
      if (this.isStateHeld) this.copyState();
      this.share.state = this.rules.merge(this.share.state, other);
      return update ? { update, value: this.describe(this.share.state) } : undefined;
    } catch (cause) {
      const problem = `The accumulator lacks a task's share, as merging it failed: ${messageOf(cause)}`;
      this.failure ??= new BrazierError('ACCUMULATOR_FAILED', problem, { cause });
      return undefined;
    }
  }

  [TRAVELS_AS](): StandIn<Definition> {
    return { revive: reviveAccumulator, state: this.definition, fingerprint: () => 'accumulator' };
  }

  protected get state(): State {
    this.checkOnDriver();
    if (this.failure) throw this.failure;
    return this.share.state;
  }

  protected describe(state: State): string {
    return shown(state);
  }

  private copyState(): void {
    this.share.state = deepCopy(this.share.state);
    this.isStateHeld = false;
  }

  private checkOnDriver(): void {
    if (!runningTask()) return;
    throw new BrazierError('DRIVER_ONLY', 'Tasks can only add to an accumulator. Read or reset it on the driver.');
  }

  private joinTask(task: RunningTask): void {
    if (!shares.has(task)) shares.set(task, new Map());
    const ofTask = shares.get(task)!;
    if (!ofTask.has(this.id)) {
      const share = { state: this.rules.zero() };
      ofTask.set(this.id, share);
      task.accumulators.set(this.id, () => encodeRecords([share.state]));
    }
    this.task = task;
    this.share = ofTask.get(this.id) as Share<State>;
  }
}

class AccumulatingNumbers extends Accumulating<Total, number> implements NumberAccumulator {
  override get value(): number {
    return this.sum;
  }

  get sum(): number {
    return this.state.sum;
  }

  get count(): number {
    return this.state.count;
  }

  get avg(): number {
    return this.sum / this.count;
  }

  protected override describe({ sum }: Total): string {
    return String(sum);
  }
}

export function createAccumulator<State, In>(rules: Rules<State, In>, name: string | undefined, site: CallSite) {
  const definition = { name, numeric: false, rules: capture(rules, site) };
  return originals.add((id) => new Accumulating({ id, ...definition }, rules)) as Accumulator<State, In>;
}

export function createNumberAccumulator(whole: boolean, name: string | undefined, site: CallSite): NumberAccumulator {
  const rules = new Adding(whole);
  const definition = { name, numeric: true, rules: capture(rules, site) };
  return originals.add((id) => new AccumulatingNumbers({ id, ...definition }, rules));
}

/** Adds a task's share on the driver. For an accumulator with a name, it returns what to show. */
export function mergeShare({ accumulatorId, bytes }: AccumulatorUpdate) {
  const accumulator = originals.get(accumulatorId);
  const texts = accumulator?.mergeShare(bytes);
  return texts && { accumulatorId, name: accumulator!.name!, ...texts };
}

function reviveAccumulator(definition: Definition): object {
  const original = originals.get(definition.id);
  if (original) return original;
  const rules = revive(definition.rules) as Adding;
  return definition.numeric ? new AccumulatingNumbers(definition, rules) : new Accumulating(definition, rules);
}

travelsByName(import.meta.url, { reviveAccumulator });
