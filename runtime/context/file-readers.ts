import { resolve } from 'node:path';
import { planScan } from '../io/plan-scan.js';
import type { Engine } from '../rdd/engine.js';
import { RDD } from '../rdd/rdd.js';
import { Recipe } from '../rdd/recipe.js';

/** The part of SparkContext that reads files. */
export class FileReaders {
  /** @internal */
  protected constructor(/** @internal */ protected readonly engine: Engine) {}

  /** The lines of a text file. */
  textFile(path: string, minPartitions = Math.min(2, this.engine.defaultParallelism)): RDD<string> {
    const absolute = resolve(path);
    return new RDD(
      new Recipe(this.engine, 'textFile', [], async () => {
        const splits = await planScan(absolute, minPartitions, this.engine.settings);
        return { operation: { kind: 'scan', scan: { format: 'text' } }, splits };
      }),
    );
  }
}
