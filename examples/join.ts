// Joins orders to customers, and totals them by country. Usage: brazier run join.ts
import { SparkContext } from 'brazier';

await using sc = await SparkContext.create({ appName: 'join' });

const customers = sc.parallelize([
  { id: 1, country: 'France' },
  { id: 2, country: 'Japan' },
  { id: 3, country: 'France' },
  { id: 4, country: 'Peru' },
]);
const orders = sc.parallelize([
  { customerId: 1, cents: 1250 },
  { customerId: 2, cents: 4000 },
  { customerId: 3, cents: 999 },
  { customerId: 1, cents: 300 },
  { customerId: 9, cents: 75 },
]);

// A plain `join` would drop the order of customer 9, whom the table lacks.
const totals = await orders
  .keyBy((order) => order.customerId)
  .leftOuterJoin(customers.keyBy((customer) => customer.id))
  .map(([, [order, customer]]) => [customer?.country ?? 'unknown', order.cents])
  .reduceByKey((a, b) => a + b)
  .sortByKey()
  .collect();

for (const [country, cents] of totals) console.log(`${country} ${(cents / 100).toFixed(2)}`);
