import { staysOnDriver } from '../closure/by-name.js';
import { messageOf } from '../errors.js';
import type { RangeSplit } from '../plan/operation.js';
import { check, checkInteger, checkPartitions } from '../rdd/arguments.js';
import { recipesOf, type Hint } from '../rdd/core.js';
import { Engine } from '../rdd/engine.js';
import { unionOf } from '../rdd/layout.js';
import { RDD } from '../rdd/rdd.js';
import { Recipe, type NodeSpec } from '../rdd/recipe.js';
import { forgetInSlot, keysInSlot } from '../task/slot-state.js';
import { encodeRecords } from '../values/frames.js';
import { configure, type SparkContextOptions } from './configuration.js';
import { Driver } from './driver.js';
import { JobControl } from './job-control.js';
import { DriverJobRunner } from './job-runner.js';

/** Those that are starting or running, oldest first. */
const active = new Set<Promise<SparkContext>>();

/** A connection to executors, and the maker of RDDs. A process may have several. */
export class SparkContext extends JobControl {
  /** @internal */
  private stopping?: Promise<void>;

  private constructor(
    private readonly driver: Driver,
    private readonly deactivate: () => void,
  ) {
    const { master, application } = driver;
    const cores = master.kind === 'local' ? master.cores : Math.max(2, master.executors * master.cores);
    const parallelism = application.settings['spark.default.parallelism'] ?? cores;
    super(new Engine(driver, new DriverJobRunner(driver), parallelism));
    this.engine.context = this;
  }

  static async create(options: SparkContextOptions = {}): Promise<SparkContext> {
    const deactivate = () => void active.delete(starting);
    const starting = Driver.start(configure(options, process.env)).then(
      (driver) => new SparkContext(driver, deactivate),
    );
    active.add(starting);
    starting.catch(deactivate);
    return starting;
  }

  /**
   * Its fields hold the settings, with their secrets.
   * @internal
   */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `SparkContext (${this.appName} on ${this.master})`;
  }

  /** The oldest context that has not been stopped. Only if there is none are the options used. */
  static getOrCreate(options: SparkContextOptions = {}): Promise<SparkContext> {
    const [oldest] = active;
    return oldest ?? SparkContext.create(options);
  }

  get applicationId(): string {
    return this.driver.application.applicationId;
  }

  get appName(): string {
    return this.driver.application.appName;
  }

  get master(): string {
    return this.engine.settings['spark.master']!;
  }

  /** Undefined when the Web UI is off. */
  get uiWebUrl(): string | undefined {
    return this.driver.monitor.uiWebUrl;
  }

  get defaultParallelism(): number {
    return this.engine.defaultParallelism;
  }

  get defaultMinPartitions(): number {
    return Math.min(2, this.defaultParallelism);
  }

  get isStopped(): boolean {
    return this.stopping !== undefined;
  }

  /** The records are copied now, so later changes to them do not show. */
  parallelize<T extends Hint>(records: Iterable<T>, numSlices = this.defaultParallelism): RDD<T> {
    check(Symbol.iterator in Object(records), 'What parallelize takes', 'an array or another iterable', records);
    const all = Array.isArray(records) ? records : [...records];
    const splits = slices(all.length, numSlices).map(([start, end]) => encodeRecords(all.slice(start, end)));
    return this.source('parallelize', { operation: { kind: 'slice' }, splits });
  }

  /** The whole numbers from `start` up to `end`, which is left out. Given one number, they run from 0 up to that. */
  range(start: number, end?: number, step = 1, numSlices = this.defaultParallelism): RDD<number> {
    if (end === undefined) return this.range(0, start, step, numSlices);
    checkInteger('The start', start);
    checkInteger('The end', end);
    check(Number.isSafeInteger(step) && step !== 0, 'The step', 'a whole number other than 0', step);
    const length = Math.max(0, Math.ceil((end - start) / step));
    const splitOf = ([from, to]: number[]): RangeSplit => ({ start: start + from * step, step, count: to - from });
    return this.source('range', { operation: { kind: 'range' }, splits: slices(length, numSlices).map(splitOf) });
  }

  /** It has no partitions. */
  emptyRDD<T = never>(): RDD<T> {
    return this.source('emptyRDD', { operation: { kind: 'slice' }, splits: [] });
  }

  union<T>(rdds: readonly RDD<T>[]): RDD<T> {
    check(Array.isArray(rdds), 'What sc.union takes', 'an array of RDDs', rdds);
    return new RDD(new Recipe(this.engine, 'union', recipesOf(this.engine, 'union', rdds), unionOf));
  }

  /** A folder that the driver and all executors share, or an S3 URL. Without one, checkpoints go to Redis. */
  setCheckpointDir(folder: string): void {
    this.engine.checkpoints.setFolder(folder);
  }

  getCheckpointDir(): string | undefined {
    return this.engine.checkpoints.folder;
  }

  /** Fails the running jobs, and frees the executors and all that they stored. */
  stop(): Promise<void> {
    return (this.stopping ??= this.stopOnce());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** @internal */
  private source<T>(operator: string, spec: NodeSpec): RDD<T> {
    return new RDD(new Recipe(this.engine, operator, [], () => spec));
  }

  /** @internal */
  private async stopOnce(): Promise<void> {
    this.deactivate();
    await this.driver.stop();
    this.engine.scopes.close();
    if (active.size > 0) return;
    // An executorLocal that the driver itself has used may hold a socket, which would keep the process alive.
    const warn = (error: unknown) => this.driver.log.warn(`Closing a value failed: ${messageOf(error)}`);
    await Promise.all(keysInSlot().map((key) => forgetInSlot(key).catch(warn)));
  }
}

/** Spark's boundaries. The product can pass 2^53. */
function slices(length: number, numSlices: number): [start: number, end: number][] {
  checkPartitions(numSlices);
  const edge = (slice: number) => Number((BigInt(slice) * BigInt(length)) / BigInt(numSlices));
  return Array.from({ length: numSlices }, (_, slice) => [edge(slice), edge(slice + 1)]);
}

staysOnDriver(SparkContext, 'Only the driver can make RDDs: read what the function needs first, and broadcast it.');
