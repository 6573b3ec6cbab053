// Adds `toDF` to RDDs. It is done here, so that a program that imports only `brazier` loads no DuckDB.
import { RDD } from '../../api/rdd.js';
import { DataFrame } from './data-frame.js';
import { planOfRdd, type SchemaOrNames } from './from-records.js';
import type { RowsOf } from './row-types.js';
import { SparkSession } from './spark-session.js';

declare module '../../api/rdd.js' {
  // The method names its own type of records, since a use of T would stop an RDD of dogs from being one of animals.
  // eslint-disable-next-line @typescript-eslint/no-unused-vars
  interface RDD<T> {
    /**
     * Makes a DataFrame of the records, as `spark.createDataFrame` does. It is there once `brazier/sql` is imported.
     * @example
     * await sc.range(2).map((n) => ({ n })).toDF({ n: 'int' }).collect(); // => [{ n: 0 }, { n: 1 }]
     */
    toDF<U, const S extends SchemaOrNames | undefined = undefined>(this: RDD<U>, schema?: S): DataFrame<RowsOf<U, S>>;
  }
}

RDD.prototype.toDF = function toDF(this: RDD<unknown>, schema) {
  const session = SparkSession.of(this.context);
  return new DataFrame(session, planOfRdd(session, 'toDF', this, schema));
};
