// Totals a table of orders by customer, and upserts the totals. Usage: DATABASE_URL=postgres://… brazier run postgres.ts
//
//   create table orders (id integer primary key, customer text not null, cents integer not null);
import { SparkSession, sum } from 'brazier/sql';

const url = process.env.DATABASE_URL!;

await using spark = await SparkSession.create({ appName: 'postgres' });

await spark.read
  .postgres<{ customer: string; cents: number }>({ url, table: 'orders', partitionColumn: 'id', numPartitions: 4 })
  .groupBy('customer')
  .agg({ cents: sum('cents') })
  .write.postgres({ url, table: 'totals', mode: 'upsert', key: 'customer' });
