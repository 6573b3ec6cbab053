import { Engine } from '../rdd/engine.js';
import { RDD } from '../rdd/rdd.js';
import { Recipe } from '../rdd/recipe.js';
import { encodeRecords } from '../values/frames.js';
import { configure, type SparkContextOptions } from './configuration.js';
import { Driver } from './driver.js';
import { FileReaders } from './file-readers.js';
import { DriverJobRunner } from './job-runner.js';

/** A connection to executors, and the maker of RDDs. */
export class SparkContext extends FileReaders {
  private constructor(private readonly driver: Driver) {
    const { master, application } = driver;
    const cores = master.kind === 'local' ? master.cores : Math.max(2, master.executors * master.cores);
    const parallelism = application.settings['spark.default.parallelism'] ?? cores;
    super(new Engine(driver, new DriverJobRunner(driver), parallelism));
  }

  static async create(options: SparkContextOptions = {}): Promise<SparkContext> {
    return new SparkContext(await Driver.start(configure(options, process.env)));
  }

  get applicationId(): string {
    return this.driver.application.applicationId;
  }

  /** Undefined when the Web UI is off. */
  get uiWebUrl(): string | undefined {
    return this.driver.monitor.uiWebUrl;
  }

  get defaultParallelism(): number {
    return this.engine.defaultParallelism;
  }

  /** The records are copied now, so later changes to them do not show. */
  parallelize<T>(records: Iterable<T>, numSlices = this.defaultParallelism): RDD<T> {
    const all = Array.isArray(records) ? records : [...records];
    const edge = (slice: number) => Math.floor((slice * all.length) / numSlices);
    const splits = Array.from({ length: numSlices }, (_, slice) =>
      encodeRecords(all.slice(edge(slice), edge(slice + 1))),
    );
    return new RDD(new Recipe(this.engine, 'parallelize', [], () => ({ operation: { kind: 'slice' }, splits })));
  }

  /** Fails the running jobs, and frees the executors and all that they stored. */
  stop(): Promise<void> {
    return this.driver.stop();
  }
}
