import { messageOf } from '../../shared/errors.js';
import type { Logger } from '../../shared/log/logger.js';
import type { Settings } from '../../shared/settings/settings.js';
import { MIB } from '../../shared/settings/units.js';
import { collectGarbage } from '../../shared/memory/garbage.js';

/** What is stored elsewhere puts no pressure on the driver's heap, so this much of it forces a collection. */
const BYTES_PER_COLLECTION = 64 * MIB;
/** A watched value counts for at least this much, so that many small ones force one too. */
const BYTES_PER_VALUE = 2 * MIB;
/** Forced collections take no more than this share of the driver's time. */
const TIME_SHARE = 0.02;

/** Frees what is stored for an object (a shuffle, a cache, a broadcast) once the program no longer holds it. */
export class ContextCleaner {
  private readonly registry = new FinalizationRegistry<() => unknown>((free) => this.run(free));
  private readonly freeing = new Set<Promise<unknown>>();
  private readonly periodic: NodeJS.Timeout;
  private forced?: NodeJS.Timeout;
  private storedSinceCollection = 0;
  private nextCollectionAt = 0;
  private stopped = false;

  constructor(
    settings: Settings,
    private readonly log: Logger,
  ) {
    this.periodic = setInterval(() => this.collect(), settings['spark.cleaner.periodicGC.interval']).unref();
  }

  /** `free` may be async. It must not hold `target`, nor be made in a scope where another closure does. */
  whenDropped(target: object, free: () => unknown, bytes = 0): void {
    this.registry.register(target, free);
    this.stored(Math.max(bytes, BYTES_PER_VALUE));
  }

  /** Notes that more was stored for a watched object. */
  stored(bytes: number): void {
    this.storedSinceCollection += bytes;
    if (this.storedSinceCollection < BYTES_PER_COLLECTION || this.stopped) return;
    if (this.forced) return;
    this.forced = setTimeout(() => this.collect(), Math.max(0, this.nextCollectionAt - performance.now())).unref();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearInterval(this.periodic);
    clearTimeout(this.forced);
    await Promise.all(this.freeing);
  }

  private collect(): void {
    clearTimeout(this.forced);
    this.forced = undefined;
    this.storedSinceCollection = 0;
    const began = performance.now();
    collectGarbage();
    this.nextCollectionAt = began + (performance.now() - began) / TIME_SHARE;
  }

  /** Frees something now. The stop waits for it, and a failure is logged. */
  run(free: () => unknown): void {
    if (this.stopped) return;
    const freeing: Promise<unknown> = Promise.resolve()
      .then(free)
      .catch((error: unknown) => this.log.warn(`Data that is no longer used could not be freed: ${messageOf(error)}`))
      .finally(() => this.freeing.delete(freeing));
    this.freeing.add(freeing);
  }
}
