import { DatabaseSync } from 'node:sqlite';
import type { Probe } from '../memory-store.js';
import { SqliteDatabase } from './database.js';
import { findCandidates } from './memory-search.js';
import { Signs } from './signs.js';

const signs = new Signs();
let database: SqliteDatabase | undefined;
let hasVectors = false;

/** Answers a probe on this thread's own connection, as JSON. */
export default async function search({
  file,
  scope,
  probe,
}: {
  file: string;
  scope: string;
  probe: Probe;
}): Promise<string> {
  database ??= open(file);
  if (probe.embedding && !hasVectors) {
    const { getLoadablePath } = await import('sqlite-vec');
    database.connection.enableLoadExtension(true);
    database.connection.loadExtension(getLoadablePath());
    hasVectors = true;
  }
  return JSON.stringify(await findCandidates(database, signs, scope, probe));
}

/** Lets go of the file. */
export function close(): void {
  database?.connection.close();
}

function open(file: string): SqliteDatabase {
  const connection = new DatabaseSync(file, { readOnly: true, timeout: 10_000, allowExtension: true });
  // Any write to the store empties a connection's page cache, so pages are read from the system's instead.
  connection.exec('PRAGMA mmap_size = 2147483648; PRAGMA temp_store = MEMORY');
  return new SqliteDatabase(file, connection);
}
