import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ReachError } from '../../base/error.js';

/** Writes one consistent snapshot of a database, with its queue, to a file that `pg_restore` reads. */
export async function dump(url: string, file: string): Promise<void> {
  // Any user of this machine can read a program's arguments.
  const [, start = url, password = '', end = ''] = /^(\w+:\/\/[^:/@]*):([^/]*)(@.*)$/.exec(url) ?? [];
  const env = password ? { ...process.env, PGPASSWORD: decodeURIComponent(password) } : process.env;
  const options = ['--format=custom', '--no-password', '--exclude-table-data=nodes', `--file=${file}`];
  try {
    await promisify(execFile)('pg_dump', [...options, `--dbname=${start}${end}`], { env });
  } catch (error) {
    const { stderr, code } = error as { stderr?: string; code?: string };
    const message = code === 'ENOENT' ? 'The program pg_dump is not installed.' : `pg_dump failed: ${stderr?.trim()}`;
    const hint = "Install PostgreSQL's client programs, in a version no older than the server's.";
    throw new ReachError({ code: 'backup_failed', message, hint });
  }
}
