import { staysOnDriver } from '../../shared/closure/by-name.js';
import { BrazierError, messageOf } from '../../shared/errors.js';
import type {
  JsonReadOptions,
  LineReadOptions,
  ParquetReadOptions,
  Paths,
  ReadOptions,
  TextReadOptions,
} from '../../shared/file-options/options.js';
import type { CsvColumns, CsvReadOptions, CsvRow } from '../../shared/file-options/table-options.js';
import { runningTask } from '../../shared/task/running-task.js';
import { forgetInSlot, keysInSlot } from '../../shared/task/slot-state.js';
import type { TaskContext } from '../../shared/task/task-context.js';
import type { Accumulator, NumberAccumulator } from '../../shared/variables/accumulator.js';
import type { Broadcast } from '../../shared/variables/broadcast.js';
import { configure, type SparkContextOptions } from '../application/configuration.js';
import { Driver } from '../application/driver.js';
import { addSetup, watchExecutorSetup } from '../application/executor-setup.js';
import { serveSharedVariables } from '../application/shared-variables.js';
import { check, checkFunction, checkOptions } from '../arguments.js';
import { Engine } from '../engine/engine.js';
import { FileReaders } from '../files/read.js';
import { PROPERTY, type JobOptions } from '../jobs/job-scopes.js';
import { runOnPartitions } from '../operators/actions.js';
import * as variables from '../operators/shared-variables.js';
import * as sources from '../operators/sources.js';
import { union } from '../operators/union.js';
import { RDD, recipeOf } from './rdd.js';
import type { InferTuples } from './types.js';

/** These contexts are starting or running, oldest first. */
const active = new Set<Promise<SparkContext>>();

/**
 * A SparkContext is the connection to the executors, and makes RDDs. A process may have several.
 *
 * The methods that read files take the path of a file, a folder or a glob, local or on S3, or an array of such paths.
 * They are listed at the first action. A number in the place of the options is `minPartitions`.
 * @example
 * const context = await SparkContext.create({ appName: 'example', master: 'local[1]' });
 * await context.range(10).sum(); // => 45
 * await context.stop();
 */
export class SparkContext {
  /** @internal */
  readonly engine: Engine;
  /** @internal */
  private readonly readers: FileReaders;
  /** @internal */
  private stopping?: Promise<void>;

  private constructor(
    private readonly driver: Driver,
    private readonly deactivate: () => void,
  ) {
    this.engine = new Engine(driver);
    this.readers = new FileReaders(this.engine);
    serveSharedVariables(driver);
    watchExecutorSetup(driver);
  }

  // Starting and stopping

  /**
   * Starts a new context, with its executors.
   * @example
   * const context = await SparkContext.create({ master: 'local[1]', conf: { 'spark.default.parallelism': 8 } });
   * context.defaultParallelism; // => 8
   * await context.stop();
   */
  static async create(options: SparkContextOptions = {}): Promise<SparkContext> {
    if (runningTask()) {
      const problem = 'A task, or a module that an executor loads for it, cannot create a SparkContext.';
      throw new BrazierError('DRIVER_ONLY', `${problem} Create it in the main program.`);
    }
    const deactivate = () => {
      active.delete(starting);
    };
    const starting = Driver.start(configure(options, process.env)).then(
      (driver) => new SparkContext(driver, deactivate),
    );
    active.add(starting);
    starting.catch(deactivate);
    return starting;
  }

  /**
   * Gives the oldest context that has not been stopped. Only if there is none does it start one with the options.
   * @example
   * (await SparkContext.getOrCreate()) === sc; // => true
   */
  static getOrCreate(options: SparkContextOptions = {}): Promise<SparkContext> {
    const [oldest] = active;
    return oldest ?? SparkContext.create(options);
  }

  /**
   * Fails the running jobs, and frees the executors and all that they stored.
   * @example
   * const context = await SparkContext.create({ master: 'local[1]' });
   * await context.stop();
   * await context.range(3).count(); // throws CONTEXT_STOPPED
   */
  stop(): Promise<void> {
    this.stopping ??= this.stopOnce();
    return this.stopping;
  }

  /**
   * Stops the context at the end of the block that declared it with `await using`.
   * @example
   * const context = await SparkContext.create({ master: 'local[1]' });
   * await context[Symbol.asyncDispose]();
   * context.isStopped; // => true
   */
  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /**
   * This is true once `stop` has been called.
   * @example
   * sc.isStopped; // => false
   */
  get isStopped(): boolean {
    return this.stopping !== undefined;
  }

  // What the context is

  /**
   * The id names this application in logs, in the Web UI and in Redis keys.
   * @example
   * sc.applicationId.startsWith('local-'); // => true
   */
  get applicationId(): string {
    return this.driver.application.applicationId;
  }

  /**
   * The name is the `appName` option or, by default, the name of the program's file.
   * @example
   * const context = await SparkContext.create({ appName: 'nightly', master: 'local[1]' });
   * context.appName; // => 'nightly'
   * await context.stop();
   */
  get appName(): string {
    return this.driver.application.appName;
  }

  /**
   * The master says where the executors run.
   * @example
   * sc.master; // => 'local[2]'
   */
  get master(): string {
    return this.engine.settings['spark.master']!;
  }

  /**
   * This is the address of the Web UI, or undefined when that is off.
   * @example
   * const context = await SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } });
   * context.uiWebUrl; // => undefined
   * await context.stop();
   */
  get uiWebUrl(): string | undefined {
    return this.driver.monitor.uiWebUrl;
  }

  /**
   * `parallelize` and `range` make this many partitions by default. It is `spark.default.parallelism`, or else the
   * number of cores.
   * @example
   * sc.defaultParallelism; // => 2
   */
  get defaultParallelism(): number {
    return this.engine.defaultParallelism;
  }

  /**
   * `textFile` makes at least this many partitions by default. It is never more than 2.
   * @example
   * sc.defaultMinPartitions; // => 2
   */
  get defaultMinPartitions(): number {
    return Math.min(2, this.defaultParallelism);
  }

  // Making RDDs

  /**
   * Makes an RDD of the records. They are copied now, so later changes to them do not show.
   * @example
   * await sc.parallelize(['a', 'b', 'c', 'd'], 2).glom().collect(); // => [['a', 'b'], ['c', 'd']]
   */
  parallelize<T extends InferTuples>(records: Iterable<T>, numSlices = this.defaultParallelism): RDD<T> {
    return new RDD(this, sources.parallelize(this.engine, records, numSlices));
  }

  /**
   * Makes an RDD of the whole numbers from `start` up to `end`, which is left out. Given one number, they run from 0
   * up to that.
   * @example
   * await sc.range(3).collect(); // => [0, 1, 2]
   * await sc.range(10, 0, -5).collect(); // => [10, 5]
   */
  range(start: number, end?: number, step = 1, numSlices = this.defaultParallelism): RDD<number> {
    if (end === undefined) return this.range(0, start, step, numSlices);
    return new RDD(this, sources.range(this.engine, start, end, step, numSlices));
  }

  /**
   * Makes an RDD with no records and no partitions.
   * @example
   * await sc.emptyRDD().getNumPartitions(); // => 0
   */
  emptyRDD<T = never>(): RDD<T> {
    return new RDD(this, sources.empty(this.engine));
  }

  /**
   * Makes an RDD of the records of all the given ones, duplicates included.
   * @example
   * await sc.union([sc.range(1), sc.range(2), sc.range(3)]).count(); // => 6
   */
  union<T>(rdds: readonly RDD<T>[]): RDD<T> {
    check(Array.isArray(rdds), 'What sc.union takes', 'an array of RDDs', rdds);
    const recipes = rdds.map((rdd) => recipeOf(rdd, this, 'union'));
    return new RDD(this, union(this.engine, recipes));
  }

  // Reading files

  /**
   * Reads the lines of text files. Bytes that are not in the encoding become U+FFFD, with a warning.
   * @example
   * import { writeFile } from 'node:fs/promises';
   * await writeFile('poem.txt', 'one\ntwo\n');
   * await sc.textFile('poem.txt').collect(); // => ['one', 'two']
   */
  textFile(path: Paths, options?: number | LineReadOptions): RDD<string> {
    return new RDD(this, this.readers.textFile(path, options));
  }

  /**
   * Reads a pair of URL and content for each file.
   * @example
   * import { writeFile } from 'node:fs/promises';
   * await writeFile('poem.txt', 'one\ntwo\n');
   * await sc.wholeTextFiles('*.txt').values().collect(); // => ['one\ntwo\n']
   */
  wholeTextFiles(path: Paths, options?: number | TextReadOptions): RDD<[string, string]> {
    return new RDD(this, this.readers.wholeTextFiles(path, options));
  }

  /**
   * Reads a pair of URL and bytes for each file. Nothing is decompressed.
   * @example
   * import { writeFile } from 'node:fs/promises';
   * await writeFile('image.bin', new Uint8Array(16));
   * await sc.binaryFiles('*.bin').map(([, bytes]) => bytes.length).collect(); // => [16]
   */
  binaryFiles(path: Paths, options?: number | ReadOptions): RDD<[string, Uint8Array]> {
    return new RDD(this, this.readers.binaryFiles(path, options));
  }

  /**
   * Reads the records that `saveAsObjectFile` wrote.
   * @example
   * await sc.parallelize([new Date(0)]).saveAsObjectFile('dates');
   * await sc.objectFile<Date>('dates').collect(); // => [new Date(0)]
   */
  objectFile<T = unknown>(path: Paths, options?: number | ReadOptions): RDD<T> {
    return new RDD(this, this.readers.objectFile(path, options));
  }

  /**
   * Reads the given columns of CSV files, converted to their types. An empty cell is null.
   * @example
   * import { writeFile } from 'node:fs/promises';
   * await writeFile('people.csv', 'name,age\nAda,36\n');
   * await sc.csvFile('people.csv', { columns: { age: 'number' } }).collect(); // => [{ age: 36 }]
   */
  csvFile<const Columns extends CsvColumns, const Folders extends CsvColumns>(
    path: Paths,
    options: CsvReadOptions & { columns: Columns; partitionColumns: Folders },
  ): RDD<CsvRow<Columns & Folders>>;
  /** Without `partitionColumns`, a row has only the given columns. */
  csvFile<const Columns extends CsvColumns>(
    path: Paths,
    options: CsvReadOptions & { columns: Columns },
  ): RDD<CsvRow<Columns>>;
  /** With `partitionColumns` alone, only the fields of `key=value` folders are converted. */
  csvFile<const Folders extends CsvColumns>(
    path: Paths,
    options: CsvReadOptions & { columns?: undefined; partitionColumns: Folders },
  ): RDD<Record<string, string | null> & CsvRow<Folders>>;
  /** With `nullValue` or `allowMissingColumns`, a cell may be null. */
  csvFile(
    path: Paths,
    options: CsvReadOptions & { columns?: undefined } & (
        { nullValue: string | readonly string[] } | { allowMissingColumns: true }
      ),
  ): RDD<Record<string, string | null>>;
  /** Without `columns`, it reads every cell as a string, keyed by the header. */
  csvFile(path: Paths, options?: number | (CsvReadOptions & { columns?: undefined })): RDD<Record<string, string>>;
  csvFile(path: Paths, options?: number | CsvReadOptions): RDD<unknown> {
    return new RDD(this, this.readers.csvFile(path, options));
  }

  /**
   * Reads the values of JSON Lines files, or the items of files that hold one array. An integer past 2^53 is a bigint.
   * @example
   * import { writeFile } from 'node:fs/promises';
   * await writeFile('people.jsonl', '{"name":"Ada"}\n{"name":"Alan"}\n');
   * await sc.jsonFile<{ name: string }>('people.jsonl').map(({ name }) => name).collect(); // => ['Ada', 'Alan']
   */
  jsonFile<T = unknown>(path: Paths, options?: number | JsonReadOptions<T>): RDD<T> {
    return new RDD(this, this.readers.jsonFile(path, options));
  }

  /**
   * Reads the rows of Parquet files. A 64-bit integer is a bigint, and a decimal is exact text.
   * @example
   * await sc.parallelize([{ name: 'Ada', height: 1.65 }]).saveAsParquetFile('people');
   * await sc.parquetFile('people', { columns: ['name'] }).collect(); // => [{ name: 'Ada' }]
   */
  parquetFile<T = Record<string, unknown>>(path: Paths, options?: number | ParquetReadOptions): RDD<T> {
    return new RDD(this, this.readers.parquetFile(path, options));
  }

  // Checkpoints

  /**
   * Sets where checkpoints go: a folder that the driver and all executors share, or an S3 URL. Without one, they go
   * to Redis.
   * @example
   * const context = await SparkContext.create({ master: 'local[1]' });
   * context.setCheckpointDir('checkpoints');
   * await context.range(3).checkpoint({ name: 'numbers' }).count(); // => 3
   * await context.stop();
   */
  setCheckpointDir(folder: string): void {
    this.engine.checkpoints.setFolder(folder);
  }

  /**
   * Gives the checkpoint folder as an absolute path or a URL, if one is set.
   * @example
   * sc.getCheckpointDir(); // => undefined
   */
  getCheckpointDir(): string | undefined {
    return this.engine.checkpoints.folder;
  }

  // Setting up executors

  /**
   * Runs a function now on the driver, and once in every slot before its next task, also in slots that start later.
   * Configure libraries here, because executors load their own copies of them. It returns what the function returns,
   * so await an async one. The function is part of the fingerprint of every later checkpoint.
   * @example
   * sc.setup(() => Reflect.set(globalThis, 'greeting', 'hello'));
   * await sc.range(1).map(() => Reflect.get(globalThis, 'greeting')).collect(); // => ['hello']
   */
  setup<Result>(f: () => Result): Result {
    return addSetup(this.driver, f, this.engine.callSite());
  }

  // Shared variables

  /**
   * Sends a large value once to each executor, and not with every function that uses it. Tasks see the value as it is
   * now.
   * @example
   * const names = sc.broadcast(new Map([[1, 'Ada']]));
   * await sc.parallelize([1]).map((id) => names.value.get(id)).collect(); // => ['Ada']
   */
  broadcast<T>(value: T): Broadcast<T> {
    return variables.broadcast(this.engine, value);
  }

  /**
   * Makes a counter to which tasks add whole numbers. It is exact up to 2^53.
   * @example
   * const blanks = sc.longAccumulator('blank lines');
   * await sc.parallelize(['a', '', '']).foreach((line) => blanks.add(line === '' ? 1 : 0));
   * blanks.value; // => 2
   */
  longAccumulator(name?: string): NumberAccumulator {
    return variables.longAccumulator(name);
  }

  /**
   * Makes a sum to which tasks add any numbers.
   * @example
   * const total = sc.doubleAccumulator();
   * await sc.parallelize([0.5, 0.25]).foreach((price) => total.add(price));
   * total.value; // => 0.75
   */
  doubleAccumulator(name?: string): NumberAccumulator {
    return variables.doubleAccumulator(name);
  }

  /**
   * Makes a list to which tasks add values, in no fixed order across partitions.
   * @example
   * const negatives = sc.collectionAccumulator<number>();
   * await sc.parallelize([1, -2, -3]).filter((n) => n < 0).foreach((n) => negatives.add(n));
   * negatives.value; // => in any order: [-2, -3]
   */
  collectionAccumulator<T>(name?: string): Accumulator<T[], T> {
    return variables.collectionAccumulator(name);
  }

  /**
   * Makes an accumulator with rules of your own. Each task starts from a copy of `zero`, and the driver merges their
   * results. Both functions may change and return their first argument.
   * @example
   * const largest = sc.accumulator<number>(0, { add: Math.max, merge: Math.max });
   * await sc.parallelize([3, 9, 4]).foreach((n) => largest.add(n));
   * largest.value; // => 9
   */
  accumulator<Value, In = Value>(
    zero: Value,
    rules: { add: (value: Value, addend: In) => Value; merge: (a: Value, b: Value) => Value },
    name?: string,
  ): Accumulator<Value, In> {
    return variables.customAccumulator(zero, rules, name);
  }

  // Running, labelling and cancelling jobs

  /**
   * Calls `f` on each of the given partitions, or on all, and resolves to its results in that order.
   * @example
   * await sc.runJob(sc.parallelize([1, 2, 3, 4], 2), (records) => [...records], [1]); // => [[3, 4]]
   */
  async runJob<T, U>(
    rdd: RDD<T>,
    f: (records: IterableIterator<T>, context: TaskContext) => U | PromiseLike<U>,
    partitions?: readonly number[],
  ): Promise<U[]> {
    return runOnPartitions(recipeOf(rdd, this, 'runJob'), f, partitions);
  }

  /**
   * Applies the options to every action that `work` starts, also after an `await`, and to no other.
   * @example
   * const options = { description: 'Count the numbers', signal: AbortSignal.timeout(60_000) };
   * await sc.withJobOptions(options, () => sc.range(3).count()); // => 3
   */
  withJobOptions<T>(options: JobOptions, work: () => T): T {
    checkOptions('withJobOptions', options, ['group', 'description', 'pool', 'signal']);
    checkFunction('withJobOptions', work);
    const { signal } = options;
    check(signal === undefined || signal instanceof AbortSignal, 'signal', 'an AbortSignal', signal);
    return this.engine.scopes.within(options, work);
  }

  /**
   * Sets a property that tasks can read. It holds for the code that follows this call, and for what that code starts.
   * Null removes the property.
   * @example
   * sc.setLocalProperty('tenant', 'acme');
   * await sc.range(1).map(() => TaskContext.get()?.getLocalProperty('tenant')).first(); // => 'acme'
   * sc.setLocalProperty('tenant', null);
   */
  setLocalProperty(name: string, value: string | null | undefined): void {
    this.engine.scopes.setProperties({ [name]: value });
  }

  /**
   * Gives a property that `setLocalProperty` or `withJobOptions` has set.
   * @example
   * sc.withJobOptions({ pool: 'fast' }, () => sc.getLocalProperty('spark.scheduler.pool')); // => 'fast'
   */
  getLocalProperty(name: string): string | undefined {
    return this.engine.scopes.property(name);
  }

  /**
   * Describes the jobs that follow, in the Web UI. Null removes the description.
   * @example
   * sc.setJobDescription('Load the orders');
   * sc.getLocalProperty('spark.job.description'); // => 'Load the orders'
   * sc.setJobDescription(null);
   */
  setJobDescription(description: string | null): void {
    this.setLocalProperty(PROPERTY.description, description);
  }

  /**
   * Puts the jobs that follow into a group, which `cancelJobGroup` can cancel.
   * @example
   * sc.setJobGroup('reports', 'The nightly reports');
   * sc.getLocalProperty('spark.jobGroup.id'); // => 'reports'
   * sc.clearJobGroup();
   */
  setJobGroup(group: string, description?: string): void {
    this.engine.scopes.setProperties({ [PROPERTY.group]: group, [PROPERTY.description]: description });
  }

  /**
   * Removes the group and the description from the jobs that follow.
   * @example
   * sc.setJobGroup('reports');
   * sc.clearJobGroup();
   * sc.getLocalProperty('spark.jobGroup.id'); // => undefined
   */
  clearJobGroup(): void {
    this.engine.scopes.setProperties({ [PROPERTY.group]: null, [PROPERTY.description]: null });
  }

  /**
   * Makes the group's running actions reject with JOB_CANCELLED. Later ones run.
   * @example
   * const counting = sc.withJobOptions({ group: 'reports' }, () => sc.range(1e9).count());
   * sc.cancelJobGroup('reports');
   * await counting; // throws JOB_CANCELLED
   */
  cancelJobGroup(group: string): void {
    this.engine.scopes.cancelGroup(String(group));
  }

  /**
   * Makes all running actions reject with JOB_CANCELLED. Later ones run.
   * @example
   * const counting = sc.range(1e9).count();
   * sc.cancelAllJobs();
   * await counting; // throws JOB_CANCELLED
   */
  cancelAllJobs(): void {
    this.engine.scopes.cancelAll();
  }

  /**
   * The default would print the fields, which hold the settings with their secrets.
   * @internal
   */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `SparkContext (${this.appName} on ${this.master})`;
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

staysOnDriver(SparkContext, 'Only the driver can make RDDs: read what the function needs first, and broadcast it.');
