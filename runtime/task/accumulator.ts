import { travelsByName } from '../closure/by-name.js';
import type { CallSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import type { Captured } from '../closure/captured.js';
import { TRAVELS_AS, type Handle, type StandIn } from '../closure/handle.js';
import { revive } from '../closure/revive.js';
import { BrazierError, messageOf } from '../errors.js';
import type { AccumulatorUpdate } from '../plan/stage.js';
import { decodeRecords, encodeRecords } from '../values/frames.js';
import { Adding, type Rules, type Total } from './accumulator-rules.js';
import { shown } from './records.js';
import { runningTask, type RunningTask } from './running-task.js';
import { WeakRegistry } from './weak-registry.js';

/** Tasks add to it and the driver reads it. Each partition of a stage counts once, whatever is retried. */
export interface Accumulator<Value, In = Value> {
  readonly id: number;
  /** One with a name is shown in the Web UI. */
  readonly name: string | undefined;
  readonly value: Value;
  add(addend: In): void;
  reset(): void;
}

export interface NumberAccumulator extends Accumulator<number> {
  readonly sum: number;
  /** How many numbers were added. */
  readonly count: number;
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

/** Of all contexts of the process. In a slot it is empty. */
const originals = new WeakRegistry<Accumulating<unknown, never>>();

/** Each function of a task has its own copy of an accumulator, and all add to one share. */
const shares = new WeakMap<RunningTask, Map<number, Share<unknown>>>();

class Accumulating<State, In> implements Handle {
  readonly id: number;
  readonly name: string | undefined;
  private share: Share<State>;
  private task?: RunningTask;
  private failure?: BrazierError;

  constructor(
    private readonly definition: Definition,
    private readonly rules: Rules<State, In>,
  ) {
    this.id = definition.id;
    this.name = definition.name;
    this.share = { state: rules.zero() };
  }

  get value(): unknown {
    return this.state;
  }

  add(addend: In): void {
    const task = runningTask();
    if (task && task !== this.task) this.joinTask(task);
    this.share.state = this.rules.add(this.share.state, addend);
  }

  reset(): void {
    this.checkOnDriver();
    this.share.state = this.rules.zero();
    this.failure = undefined;
  }

  /** Returns the task's share and the new value, as short text. The user's `merge` must not throw into the scheduler. */
  takeIn(bytes: Uint8Array): { update: string; value: string } | undefined {
    try {
      const [other] = decodeRecords(bytes) as State[];
      const update = this.name && this.describe(other);
      this.share.state = this.rules.merge(this.share.state, other);
      return update ? { update, value: this.describe(this.share.state) } : undefined;
    } catch (cause) {
      const problem = `The accumulator lacks a task's share, as merging it failed: ${messageOf(cause)}`;
      return void (this.failure ??= new BrazierError('ACCUMULATOR_FAILED', problem, { cause }));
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
export function takeIn({ accumulatorId, bytes }: AccumulatorUpdate) {
  const accumulator = originals.get(accumulatorId);
  const texts = accumulator?.takeIn(bytes);
  return texts && { accumulatorId, name: accumulator!.name!, ...texts };
}

function reviveAccumulator(definition: Definition): object {
  const original = originals.get(definition.id);
  if (original) return original;
  const rules = revive(definition.rules) as Adding;
  return definition.numeric ? new AccumulatingNumbers(definition, rules) : new Accumulating(definition, rules);
}

travelsByName('reviveAccumulator', reviveAccumulator);
