import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { ReachError } from '../../base/error.js';
import type { Parameter, Sql } from '../database.js';
import type { SqliteDatabase } from '../sqlite/database.js';
import { embeddedFile, openEmbedded } from '../sqlite/embedded.js';
import { isBusy } from '../sqlite/errors.js';
import { type Belongings, record } from './agreement.js';
import { PostgresDatabase } from './database.js';
import { storeError } from './errors.js';
import { indexVectors, vectorText } from './memories.js';
import { Queue } from './queue.js';
import { migrate } from './schema.js';
import { columnsOf, type Statements } from './statements.js';

/** What was moved. */
export interface Moved {
  /** By table. */
  rows: Record<string, number>;
  /** Where the embedded store is now. Nothing uses it any more. */
  retired: string;
}

const PAGE = 500;
/** An artifact may be many megabytes. */
const PAGE_OF_ARTIFACTS = 10;
const COLUMNS = `SELECT column_name AS name, udt_name AS type, is_identity = 'YES' AS counts FROM information_schema.columns
  WHERE table_schema = current_schema() AND table_name = ?`;

/** Copies a data folder's embedded store into an empty database, all or nothing, and then retires it. */
export async function moveToPostgres(url: string, own: Belongings): Promise<Moved> {
  const file = embeddedFile(own.folders.data);
  if (!existsSync(file))
    throw refused(`There is no embedded store at ${file}.`, 'Check `data`. It may have been moved already.');
  const source = await openEmbedded(own.folders.data);
  const target = new PostgresDatabase(url);
  const queue = new Queue(url, false);
  const retired = join(own.folders.data, 'reach.migrated.db');
  try {
    takeWhole(source);
    await target.connected(migrate);
    await queue.start();
    const rows = await target.transaction((sql) => fill(source, sql, queue, own));
    await rename(file, retired);
    return { rows, retired };
  } catch (error) {
    throw storeError(error);
  } finally {
    await Promise.all([source.close(), queue.close(), target.close()]);
  }
}

/** Only the one connection to a file can leave its write-ahead log, and the lock then keeps it the only one. */
function takeWhole({ connection, file }: SqliteDatabase): void {
  try {
    connection.exec('PRAGMA journal_mode = DELETE; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT');
  } catch (error) {
    if (!isBusy(error)) throw error;
    throw refused(`Another process is using ${file}.`, 'Stop every server and program that uses it, then try again.');
  }
}

async function fill(source: Sql, sql: Statements, queue: Queue, own: Belongings): Promise<Record<string, number>> {
  await sql.execute('SET LOCAL idle_in_transaction_session_timeout = 0');
  await sql.lock('settings');
  if ((await sql.query('SELECT 1 FROM settings')).length > 0) {
    throw refused('The database is already in use.', 'Name an empty one in `database`.');
  }
  const rows: Record<string, number> = {};
  for (const { name } of await source.query<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
    const count = await copyTable(source, sql, name);
    if (count > 0) rows[name] = count;
  }

  const lengths = 'SELECT DISTINCT vector_dims(vector) AS length FROM memories WHERE vector IS NOT NULL';
  for (const { length } of await sql.query<{ length: number }>(lengths)) await indexVectors(sql, length);
  const unfinished = await sql.query<{ id: string }>(
    "UPDATE tasks SET sender = owner WHERE status IN ('queued', 'running', 'waiting') RETURNING id",
  );
  await queue.enqueue(
    sql,
    unfinished.map(({ id }) => id),
  );
  await record(sql, own);
  await sql.execute('ANALYZE tasks, events, memories');
  return rows;
}

/** Copies the columns that both databases have, so what only SQLite needs stays behind. */
async function copyTable(source: Sql, sql: Statements, table: string): Promise<number> {
  const known = await source.query<{ name: string }>('SELECT name FROM pragma_table_info(?)', table);
  const wanted = await sql.query<{ name: string; type: string; counts: boolean }>(COLUMNS, table);
  const columns = wanted.filter(({ name }) => known.some((column) => column.name === name));
  if (columns.length === 0) return 0;

  const names = columns.map(({ name }) => name).join();
  const select = `SELECT rowid AS place, ${names} FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ?`;
  const insert = `INSERT INTO ${table} (${names}) SELECT * FROM unnest(${columns.map(({ type }) => `?::${type}[]`)})`;
  let copied = 0;
  for (let after: Parameter = 0; ;) {
    const page: Record<string, Parameter>[] = await source.query(
      select,
      after,
      table === 'artifacts' ? PAGE_OF_ARTIFACTS : PAGE,
    );
    if (page.length === 0) break;
    const rows = page.map((row) => columns.map(({ name, type }) => converted(row[name] as Parameter, type)));
    copied += await sql.execute(insert, ...columnsOf(rows));
    after = page.at(-1)?.place as number;
  }
  for (const { name } of columns.filter(({ counts }) => counts)) {
    await sql.query(`SELECT setval(pg_get_serial_sequence(?, ?), max(${name})) FROM ${table}`, table, name);
  }
  return copied;
}

/** The embedded store keeps a vector as signed bytes. Their scale is lost, and a cosine does not need it. */
function converted(value: Parameter, type: string): Parameter {
  return type === 'halfvec' && value !== null ? vectorText(new Int8Array(value as Uint8Array)) : value;
}

function refused(message: string, hint: string): ReachError {
  return new ReachError({ code: 'cannot_migrate', message, hint });
}
