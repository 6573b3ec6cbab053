import { execFileSync } from 'node:child_process';
import { chownSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { program } from '../../scripts/programs.mjs';
import { brazier, folderOf, linesOf } from '../support/command.js';
import { freePort } from '../support/redis.js';

const NOBODY = 65534;

async function startPostgres() {
  const folder = folderOf();
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const programs = dirname(realpathSync(program('initdb')));
  const call = (name, ...args) => execFileSync(join(programs, name), ['-D', 'data', ...args], { cwd: folder, ...user });
  const port = await freePort();
  call('initdb', '--username', 'test', '--auth', 'trust', '--no-sync', '--encoding', 'UTF8', '--locale', 'C');
  call('pg_ctl', 'start', '--log', 'log', '--options', `-p ${port} -h 127.0.0.1 -k '' -F`);
  onTestFinished(() => void call('pg_ctl', 'stop', '--mode', 'immediate'));
  return `postgres://test@127.0.0.1:${port}/postgres`;
}

test('the PostgreSQL example reads a table, and upserts the totals that SQL gives', async () => {
  const url = await startPostgres();
  const database = new pg.Client(url);
  await database.connect();
  onTestFinished(() => database.end());
  await database.query(`
    create table orders (id integer primary key, customer text not null, cents integer not null);
    create table totals (customer text primary key, cents bigint not null);
    insert into orders select 3 * n, 'O''Neil; ' || n % 1500, n % 997 from generate_series(1, 20000) n;
    insert into totals values ('O''Neil; 7', -1);`);

  await linesOf(brazier(['run', '--master', 'local[2]', 'examples/postgres.ts'], { env: { DATABASE_URL: url } }));

  const written = await database.query('select customer, cents from totals order by 1');
  const expected = await database.query('select customer, sum(cents) as cents from orders group by 1 order by 1');
  expect(written.rows).toHaveLength(1500);
  expect(written.rows).toEqual(expected.rows);
});
