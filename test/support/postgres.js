import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import pg from 'pg';

/** The server refuses to run as root. */
const ACCOUNT = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/** The first `postgres` on PATH that has pgvector. */
export function findPostgres() {
  const programs = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'postgres'));
  return programs.filter(existsSync).find((program) => {
    const config = join(dirname(realpathSync(program)), 'pg_config');
    const shared = existsSync(config) && execFileSync(config, ['--sharedir'], { encoding: 'utf8' }).trim();
    return shared && existsSync(join(shared, 'extension', 'vector.control'));
  });
}

/** Runs SQL on a connection of its own. */
export async function query(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(sql, values).finally(() => client.end());
}

/** Makes an empty database beside the one at a URL, and gives its URL. */
export async function createDatabase(url) {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await query(url, `CREATE DATABASE ${name}`);
  return url.replace(/[^/]*$/, name);
}

/**
 * A new PostgreSQL server on a socket of its own, from the path of its `postgres` program. It trusts every role, sorts
 * text as English does, and waits for the disk only if `durable`.
 */
export async function startPostgres(program, { durable = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'reach-pg-'));
  chmodSync(folder, 0o777);
  const data = join(folder, 'data');
  const options = { ...ACCOUNT, cwd: folder };
  const initdb = join(dirname(realpathSync(program)), 'initdb');
  const locale = ['-E', 'UTF8', '--no-locale', '--locale-provider=icu', '--icu-locale=en'];
  execFileSync(initdb, ['-D', data, '-U', 'postgres', '-A', 'trust', ...locale, '--no-sync'], options);

  let server;
  let exited;
  async function start() {
    const settings = ['-c', 'max_connections=300', '-c', `fsync=${durable}`];
    server = spawn(program, ['-D', data, '-k', folder, '-h', '', '-p', '5432', ...settings], options);
    exited = once(server, 'exit');
    await new Promise((resolve, reject) => {
      createInterface({ input: server.stderr }).on('line', (line) => line.includes('ready to accept') && resolve(line));
      exited.then(() => reject(new Error('PostgreSQL did not start.')));
    });
  }
  /** Stops it with no checkpoint and no goodbye to its clients. */
  async function crash() {
    server.kill('SIGQUIT');
    await exited;
  }
  await start();

  const urlOf = (role = 'postgres') => `postgres://${role}@${encodeURIComponent(folder)}:5432/postgres`;
  return {
    urlOf,
    start,
    crash,
    pid: () => server.pid,
    /** Runs SQL as the superuser. */
    query: (sql) => query(urlOf(), sql),
    async stop() {
      await crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
