import { travelsByName } from '../closure/by-name.js';
import { formatSite, type CallSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import type { Captured } from '../closure/captured.js';
import { fingerprintOf } from '../closure/fingerprint.js';
import { TRAVELS_AS, type Handle, type StandIn } from '../closure/handle.js';
import { revive } from '../closure/revive.js';
import { BrazierError } from '../errors.js';
import { runningTask } from '../task/running-task.js';
import { keptInSlot } from '../task/slot-state.js';
import { WeakRegistry } from './weak-registry.js';

/**
 * A broadcast is sent once to each executor, when a task first reads it. Tasks must not change its value.
 * @example
 * const rates = sc.broadcast({ eur: 2 });
 * await sc.parallelize([10]).map((amount) => amount * rates.value.eur).collect(); // => [20]
 */
export interface Broadcast<T> {
  /** The id is unique within the process. */
  readonly id: number;
  /** Both the driver and tasks can read the value. */
  readonly value: T;
  /**
   * Drops the executors' copies. They are sent again if a task needs them.
   * @example
   * const factor = sc.broadcast(3);
   * factor.unpersist();
   * await sc.parallelize([2]).map((n) => n * factor.value).first(); // => 6
   */
  unpersist(): void;
  /**
   * Drops every copy for good, the driver's too.
   * @example
   * const factor = sc.broadcast(3);
   * factor.destroy();
   * factor.value; // throws BROADCAST_DESTROYED
   */
  destroy(): void;
}

export const BROADCAST_TOPIC = 'broadcast';

const KEY_PREFIX = 'broadcast-';

/** A reference holds all of the captured value but its bytes. */
interface Reference {
  id: number;
  shell: Omit<Captured, 'bytes'>;
}

/** This holds the broadcasts of all contexts of the process, so that each serves in any of them. */
const originals = new WeakRegistry<Original<unknown>>();

/** `forget` tells executors to drop what they keep under a key. */
export function createBroadcast<T>(value: T, site: CallSite, forget: (key: string) => void): Broadcast<T> {
  const captured = capture(value, site);
  return originals.add((id) => new Original(id, site, { value, captured }, forget), forgetting(forget));
}

// This is a function of its own, so that the closure cannot hold the value.
function forgetting(forget: (key: string) => void): (id: number) => void {
  return (id) => forget(KEY_PREFIX + id);
}

export function bytesOfBroadcast(key: string): Uint8Array {
  const original = originals.get(Number(key.slice(KEY_PREFIX.length)));
  if (!original) throw new BrazierError('BROADCAST_DESTROYED', `The program no longer holds ${key}.`);
  return original.contents.captured.bytes;
}

class Original<T> implements Broadcast<T>, Handle {
  constructor(
    readonly id: number,
    private readonly site: CallSite,
    private held: { value: T; captured: Captured<T> } | undefined,
    private readonly forget: (key: string) => void,
  ) {}

  get contents(): { value: T; captured: Captured<T> } {
    if (this.held) return this.held;
    const problem = `The broadcast made at ${formatSite(this.site)} was used after it was destroyed.`;
    throw new BrazierError('BROADCAST_DESTROYED', problem);
  }

  get value(): T {
    return this.contents.value;
  }

  unpersist(): void {
    this.forget(KEY_PREFIX + this.id);
  }

  destroy(): void {
    this.held = undefined;
    this.unpersist();
  }

  [TRAVELS_AS](): StandIn<Reference> {
    const { captured } = this.contents;
    const shell = { ...captured, bytes: undefined };
    return { revive: reviveBroadcast, state: { id: this.id, shell }, fingerprint: () => fingerprintOf(captured) };
  }
}

class Copy<T> implements Broadcast<T>, Handle {
  readonly id: number;
  /** The slot's copies share this cell, which is emptied when the slot is told to forget it. */
  private cell?: { value?: T; filled: boolean };

  constructor(private readonly reference: Reference) {
    this.id = reference.id;
  }

  get value(): T {
    if (!this.cell?.filled) this.cell = keptInSlot(KEY_PREFIX + this.id, () => this.fetch(), empty);
    return this.cell.value as T;
  }

  unpersist(): void {
    throw new BrazierError('DRIVER_ONLY', 'Only the driver can unpersist or destroy a broadcast.');
  }

  destroy(): void {
    this.unpersist();
  }

  [TRAVELS_AS](): StandIn<Reference> {
    return { revive: reviveBroadcast, state: this.reference, fingerprint: () => KEY_PREFIX + this.id };
  }

  private fetch(): { value?: T; filled: boolean } {
    const bytes = runningTask()!.io.call('askDriverOnce', BROADCAST_TOPIC, KEY_PREFIX + this.id);
    return { value: revive({ ...this.reference.shell, bytes }) as T, filled: true };
  }
}

function empty(cell: object): void {
  Object.assign(cell, { value: undefined, filled: false });
}

/** The driver revives functions too, such as a partitioner's for `lookup`. */
function reviveBroadcast(reference: Reference): Broadcast<unknown> {
  return originals.get(reference.id) ?? new Copy(reference);
}

travelsByName(import.meta.url, { reviveBroadcast });
