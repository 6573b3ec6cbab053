import { callSite } from '../closure/call-site.js';
import { check, checkSynchronous } from '../rdd/arguments.js';
import type { Engine } from '../rdd/engine.js';
import { Listing, UsersRules } from '../task/accumulator-rules.js';
import {
  createAccumulator,
  createNumberAccumulator,
  takeIn,
  type Accumulator,
  type NumberAccumulator,
} from '../task/accumulator.js';
import { BROADCAST_TOPIC, bytesOfBroadcast, createBroadcast, type Broadcast } from '../task/broadcast.js';
import { RATE_TOPIC, type Rate } from '../task/rate-limit.js';
import { Template } from '../task/records.js';
import { FileReaders } from './file-readers.js';
import { RateLimiter } from './rate-limiter.js';

/** The part of SparkContext that makes what the driver and the tasks share. */
export class SharedVariables extends FileReaders {
  /** @internal */
  private readonly forget: (key: string) => void;

  /** @internal */
  protected constructor(engine: Engine) {
    super(engine);
    const { backend, events } = engine.driver;
    const limiter = new RateLimiter();
    this.forget = (key) => backend.tellExecutors({ type: 'forget', key });
    backend.answer(BROADCAST_TOPIC, (key) => bytesOfBroadcast(key as string));
    backend.answer(RATE_TOPIC, (rate) => limiter.awaitTurn(rate as Rate));
    backend.onAccumulate = (updates, stageId, taskId) => {
      for (const shown of updates.map(takeIn))
        if (shown) events.publish({ type: 'accumulated', stageId, taskId, ...shown });
    };
  }

  /** Tasks see the value as it is now. */
  broadcast<T>(value: T): Broadcast<T> {
    return createBroadcast(value, callSite(), this.forget);
  }

  /** Adds whole numbers. It is exact up to 2^53. */
  longAccumulator(name?: string): NumberAccumulator {
    return createNumberAccumulator(true, checkedName(name), callSite());
  }

  doubleAccumulator(name?: string): NumberAccumulator {
    return createNumberAccumulator(false, checkedName(name), callSite());
  }

  /** Lists what is added, in no fixed order across partitions. */
  collectionAccumulator<T>(name?: string): Accumulator<T[], T> {
    return createAccumulator(new Listing<T>(), checkedName(name), callSite());
  }

  /**
   * An accumulator of your own. Each task starts from a copy of `zero`, and the driver merges their results.
   * Both functions may change and return their first argument.
   */
  accumulator<Value, In = Value>(
    zero: Value,
    rules: { add: (value: Value, addend: In) => Value; merge: (a: Value, b: Value) => Value },
    name?: string,
  ): Accumulator<Value, In> {
    check(rules?.merge !== undefined, 'The rules', '{ add, merge } (for numbers, use longAccumulator)', rules);
    checkSynchronous('an accumulator', rules.add, rules.merge);
    return createAccumulator(new UsersRules(new Template(zero), rules.add, rules.merge), checkedName(name), callSite());
  }
}

function checkedName(name: string | undefined): string | undefined {
  check(name === undefined || typeof name === 'string', "An accumulator's name", 'a string', name);
  return name;
}
