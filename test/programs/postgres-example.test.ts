import { expect, onTestFinished, test } from 'vitest';
import { brazier, linesOf } from '../support/command.js';
import { startPostgres } from '../support/postgres.js';

test('the PostgreSQL example reads a table, and upserts the totals that SQL gives', async () => {
  const { url, sql, stop } = await startPostgres();
  onTestFinished(stop);
  await sql(`
    create table orders (id integer primary key, customer text not null, cents integer not null);
    create table totals (customer text primary key, cents bigint not null);
    insert into orders select 3 * n, 'O''Neil; ' || n % 1500, n % 997 from generate_series(1, 20000) n;
    insert into totals values ('O''Neil; 7', -1);`);

  await linesOf(brazier(['run', '--master', 'local[2]', 'examples/postgres.ts'], { env: { DATABASE_URL: url } }));

  const written = await sql('select customer, cents from totals order by 1');
  expect(written).toHaveLength(1500);
  expect(written).toEqual(await sql('select customer, sum(cents) as cents from orders group by 1 order by 1'));
});
