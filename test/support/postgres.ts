import { execFile } from 'node:child_process';
import { chownSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { program } from '../../scripts/programs.mjs';
import { freePort } from './redis.js';

const NOBODY = 65534;

export const PASSWORD = 'hunter2-s3cret';

/**
 * Starts a real Postgres, which asks for a password and does not wait for the disk. `sql` runs statements over a
 * connection of its own, and gives the rows of the last as text. `settings` are lines for postgresql.conf.
 */
export async function startPostgres({ host = '127.0.0.1', settings = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'brazier-postgres-'));
  // Postgres refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const programs = dirname(realpathSync(program('initdb')));
  const call = (name, ...args) =>
    promisify(execFile)(join(programs, name), ['-D', 'data', ...args], { cwd: folder, ...user });
  const port = await freePort();
  writeFileSync(join(folder, 'password'), PASSWORD);
  const locale = ['--encoding', 'UTF8', '--locale', 'C'];
  await call('initdb', '--username', 'test', '--pwfile', 'password', '--auth', 'password', '--no-sync', ...locale);
  await appendFile(join(folder, 'data/postgresql.conf'), settings.join('\n'));
  await appendFile(join(folder, 'data/pg_hba.conf'), 'host all all all password');
  await call('pg_ctl', 'start', '--log', 'log', '--options', `-p ${port} -h ${host} -k '' -F`);

  const url = `postgres://test:${PASSWORD}@${host}:${port}/postgres`;
  const connect = async () => {
    const client = new pg.Client({ connectionString: url, types: { getTypeParser: () => (text) => text } });
    await client.connect();
    return client;
  };
  const client = await connect();
  const sql = async (text, values = undefined) => [await client.query(text, values)].flat().at(-1).rows;
  const stop = async () => {
    await client.end();
    await call('pg_ctl', 'stop', '--mode', 'immediate');
    rmSync(folder, { recursive: true });
  };
  return { url, port, sql, connect, stop };
}
