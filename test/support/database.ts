import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { inject, onTestFinished } from 'vitest';
import { createDatabase, query } from './postgres.js';

/** The server's URL, in the `postgres` project. Elsewhere stores are embedded. */
const POSTGRES = inject('postgres');

/** The options of a test that works on the SQLite file, or counts on there being no workers or cluster. */
export const embeddedOnly = { skip: Boolean(POSTGRES) };

const databases = new Map();

/** The `database` of the runtimes that keep their things in a folder, if this project runs on PostgreSQL. */
export function databaseFor(folder) {
  if (POSTGRES && !databases.has(folder)) {
    const made = createDatabase(POSTGRES);
    databases.set(folder, made);
    onTestFinished(async () => {
      await query(POSTGRES, `DROP DATABASE ${(await made).split('/').at(-1)} WITH (FORCE)`);
    });
  }
  return databases.get(folder);
}

/** Runs one statement on a folder's store, behind the back of its runtimes, and gives the rows. */
export async function inStore(folder, sql) {
  if (POSTGRES) return (await query(await databaseFor(folder), sql)).rows;
  const database = new DatabaseSync(join(folder, '.reach', 'reach.db'), { timeout: 10_000 });
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}
