import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkVersion, MIGRATIONS } from '../migrations/index.js';
import { SqliteDatabase } from './database.js';
import { isBusy, storeError } from './errors.js';

const LOCK_WAIT_MS = 10_000;

/** Opens the store in a file, creating it or bringing it up to date. Several processes may do so at once. */
export async function openSqlite(file: string): Promise<SqliteDatabase> {
  let connection: DatabaseSync | undefined;
  try {
    connection = new DatabaseSync(file, { timeout: LOCK_WAIT_MS, allowExtension: true });
    const version = knownVersion(connection, file);
    await useWriteAheadLog(connection);
    if (version < MIGRATIONS.length) migrate(connection, file);
    return new SqliteDatabase(file, connection);
  } catch (error) {
    connection?.close();
    throw storeError(error, file);
  }
}

function knownVersion(connection: DatabaseSync, file: string): number {
  const version = Number(connection.prepare('PRAGMA user_version').get()?.user_version);
  checkVersion(version, `The store ${file}`);
  return version;
}

/** SQLite does not wait for the lock when two processes make this switch at the same moment, so we do. */
async function useWriteAheadLog(connection: DatabaseSync): Promise<void> {
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      return connection.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON');
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      await sleep(Math.random() * 20);
    }
  }
}

function migrate(connection: DatabaseSync, file: string): void {
  connection.exec('BEGIN IMMEDIATE');
  // Read again under the lock: another process may have got here first.
  for (const { shared, sqlite = '' } of MIGRATIONS.slice(knownVersion(connection, file)))
    connection.exec(shared + sqlite);
  connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`);
}
