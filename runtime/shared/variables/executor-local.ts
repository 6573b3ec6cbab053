import { randomUUID } from 'node:crypto';
import { travelsByName } from '../closure/by-name.js';
import { callSite, type CallSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import { fingerprintOf } from '../closure/fingerprint.js';
import { TRAVELS_AS, type Handle, type StandIn } from '../closure/handle.js';
import { BrazierError } from '../errors.js';
import { forgetInSlot, keptInSlot } from '../task/slot-state.js';

/** This stands for a value that is never sent. Each slot makes its own. */
export interface ExecutorLocal<T> {
  /** The value is made at its first use. If the factory is async, it is a promise. */
  readonly value: T;
}

interface Definition<T> {
  key: string;
  site: CallSite;
  create(): T;
  dispose?(value: Awaited<T>): unknown;
}

/**
 * Declares a value that cannot be sent, such as a connection. Each slot calls `create` at first use, keeps the value
 * for all its tasks, and calls `dispose` when it ends. A factory that fails is tried again at the next use.
 * @example
 * const decoder = executorLocal(() => new TextDecoder());
 * await sc.parallelize([Uint8Array.of(104, 105)]).map((bytes) => decoder.value.decode(bytes)).first(); // => 'hi'
 */
export function executorLocal<T>(create: () => T, dispose?: (value: Awaited<T>) => unknown): ExecutorLocal<T> {
  if (typeof create !== 'function') {
    throw new BrazierError('INVALID_ARGUMENT', 'executorLocal takes a function that makes the value.');
  }
  return new SlotValue({ key: `local-${randomUUID()}`, site: callSite(), create, dispose });
}

class SlotValue<T> implements ExecutorLocal<T>, Handle {
  constructor(private readonly definition: Definition<T>) {}

  get value(): T {
    return keptInSlot(this.definition.key, this.open, this.close);
  }

  [TRAVELS_AS](): StandIn<Definition<T>> {
    const { create, site } = this.definition;
    return { revive: reviveSlotValue, state: this.definition, fingerprint: () => fingerprintOf(capture(create, site)) };
  }

  private readonly open = (): T => {
    const { key, create } = this.definition;
    const value = create();
    if (value instanceof Promise) value.catch(() => forgetInSlot(key));
    return value;
  };

  private readonly close = async (value: T): Promise<void> => {
    const [made] = await Promise.allSettled([value]);
    if (made.status === 'fulfilled') await this.definition.dispose?.(made.value);
  };
}

function reviveSlotValue<T>(definition: Definition<T>): SlotValue<T> {
  return new SlotValue(definition);
}

travelsByName(import.meta.url, { executorLocal, reviveSlotValue });
