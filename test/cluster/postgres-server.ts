// Usage: HOST. Runs a Postgres with a table of orders until SIGTERM, and then prints the totals that a job has written.
import { startPostgres } from '../support/postgres.js';

const { url, sql, stop } = await startPostgres({ host: process.argv[2] });
await sql(
  'CREATE TABLE orders AS SELECT id, (id % 2)::text AS customer, 3 AS cents FROM generate_series(1, 1000) AS id',
);

process.once('SIGTERM', async () => {
  try {
    console.log(JSON.stringify(await sql('SELECT * FROM totals ORDER BY customer')));
  } finally {
    await stop();
  }
});
console.log(JSON.stringify({ url }));
