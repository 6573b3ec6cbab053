// Joins orders (CSV) with customers (JSON Lines), and writes Parquet with a folder for each country.
// Usage: brazier run sales-to-parquet.ts ORDERS CUSTOMERS OUTPUT
import { SparkContext } from 'brazier';

interface Customer {
  id: number;
  name: string;
  country: string;
}

const [ordersPath, customersPath, output] = process.argv.slice(2);
if (!ordersPath || !customersPath || !output) {
  throw new Error('Usage: brazier run sales-to-parquet.ts ORDERS CUSTOMERS OUTPUT');
}
const sc = await SparkContext.create({ appName: 'sales' });

const customers = sc.jsonFile<Customer>(customersPath).keyBy((customer) => customer.id);
await sc
  .csvFile(ordersPath, { columns: { id: 'bigint', customer: 'number', total: 'decimal', day: 'date' } })
  .keyBy((order) => order.customer ?? -1)
  .join(customers)
  .map(([, [{ id, total, day }, { name, country }]]) => ({ id, name, total, day, country }))
  .saveAsParquetFile(output, {
    schema: { id: 'bigint', name: 'string', total: 'decimal(12,2)', day: 'date' },
    partitionBy: 'country',
    mode: 'overwritePartitions',
  });
await sc.stop();
