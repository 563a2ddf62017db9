import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import pg from 'pg';

/** The server refuses to run as root. */
const ACCOUNT = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/** A new PostgreSQL server on a socket of its own, from the path of its `postgres` program. It trusts every role. */
export async function startPostgres(program) {
  const folder = mkdtempSync(join(tmpdir(), 'reach-pg-'));
  chmodSync(folder, 0o777);
  const data = join(folder, 'data');
  const options = { ...ACCOUNT, cwd: folder };
  const initdb = join(dirname(realpathSync(program)), 'initdb');
  execFileSync(
    initdb,
    ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    options,
  );

  const server = spawn(program, ['-D', data, '-k', folder, '-h', '', '-p', '5432', '-F'], options);
  await new Promise((resolve, reject) => {
    createInterface({ input: server.stderr }).on('line', (line) => line.includes('ready to accept') && resolve(line));
    server.on('exit', () => reject(new Error('PostgreSQL did not start.')));
  });

  const urlOf = (role = 'postgres') => `postgres://${role}@${encodeURIComponent(folder)}:5432/postgres`;
  return {
    urlOf,
    /** Runs SQL as the superuser. */
    async query(sql) {
      const client = new pg.Client(urlOf());
      await client.connect();
      return client.query(sql).finally(() => client.end());
    },
    async stop() {
      server.kill('SIGQUIT');
      await once(server, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
