// Totals a table of orders by customer, and upserts the totals. Usage: DATABASE_URL=postgres://… brazier run postgres.ts
//
//   create table orders (id integer primary key, customer text not null, cents integer not null);
//   create table totals (customer text primary key, cents bigint not null);
import { executorLocal, SparkContext } from 'brazier';
import pg from 'pg';

const IDS_PER_QUERY = 1000;
const UPSERT = `insert into totals (customer, cents) select * from unnest($1::text[], $2::bigint[])
                on conflict (customer) do update set cents = excluded.cents`;

const connectionString = process.env.DATABASE_URL;
const connect = () => new pg.Pool({ connectionString, max: 1 });

// A connection cannot travel, so each slot opens its own at first use, and closes it at the end.
const database = executorLocal(connect, (pool) => pool.end());

const onDriver = connect();
const bounds = await onDriver.query('select coalesce(min(id), 0) as first, coalesce(max(id), 0) as last from orders');
const { first, last } = bounds.rows[0] as { first: number; last: number };
await onDriver.end();

await using sc = await SparkContext.create({ appName: 'postgres' });

const orders = sc.range(first, last + 1, IDS_PER_QUERY).mapPartitions(async function* (starts) {
  for (const start of starts) {
    const query = 'select customer, cents from orders where id >= $1 and id < $2::bigint';
    const page = await database.value.query<{ customer: string; cents: number }>(query, [start, start + IDS_PER_QUERY]);
    yield* page.rows;
  }
});

// A task may run twice, so what it writes must be safe to repeat: an upsert that sets, not one that adds.
await orders
  .map(({ customer, cents }) => [customer, cents])
  .reduceByKey((a, b) => a + b)
  .batch(500)
  .foreach(async (totals) => {
    await database.value.query(UPSERT, [totals.map(([customer]) => customer), totals.map(([, cents]) => cents)]);
  });
