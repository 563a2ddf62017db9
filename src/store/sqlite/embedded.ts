import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ReachError } from '../../base/error.js';
import type { SqliteDatabase } from './database.js';
import { damaged, storeError } from './errors.js';
import { openSqlite } from './open.js';

/** No SQLite file with anything in it is shorter than one page. */
const SMALLEST_PAGE_BYTES = 512;

/** Where the embedded store of a data folder is. */
export function embeddedFile(folder: string): string {
  return join(folder, 'reach.db');
}

/** Where the runtimes that use a data folder show that they are alive. It is made as soon as the store has been. */
export function holdersFolder(folder: string): string {
  return join(folder, 'holders');
}

/** Opens the database in a data folder, or makes it if the folder has none. */
export async function openEmbedded(folder: string): Promise<SqliteDatabase> {
  const file = embeddedFile(folder);
  let database: SqliteDatabase | undefined;
  try {
    checkNotLost(folder, file);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    database = await openSqlite(file);
    mkdirSync(holdersFolder(folder), { recursive: true });
    return database;
  } catch (error) {
    await database?.close();
    throw storeError(error, file);
  }
}

/** SQLite takes an empty or missing file for a new database. So it is, but only in a folder that is new too. */
function checkNotLost(folder: string, file: string): void {
  // The signs come first: another process may be making the store at this moment.
  const hasSigned = existsSync(join(folder, 'audit.key.head'));
  const hadStore = hasSigned || existsSync(holdersFolder(folder));
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined && hasSigned) throw missing(file);
  if (size !== undefined && size < SMALLEST_PAGE_BYTES && hadStore) throw damaged(file, `it was cut to ${size} bytes`);
}

/** A new store would sign with the same key, and leave a gap in the audit of the real one for good. */
function missing(file: string): ReachError {
  return new ReachError({
    code: 'store_damaged',
    message: `The store ${file} is missing, and the audit key beside it has signed tasks.`,
    hint: 'If they are in PostgreSQL, set `database`. Otherwise restore a backup, or move the whole data folder aside.',
  });
}
