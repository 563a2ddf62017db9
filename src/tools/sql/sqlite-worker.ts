import { statSync } from 'node:fs';
import { constants, DatabaseSync } from 'node:sqlite';
import { Worker } from 'node:worker_threads';
import type { Failure } from '../../base/error.js';
import { READ_ONLY, Rows, rejected, type Statement, type Table, unreachable } from './statement.js';

const MAX_MEMORY_BYTES = 512 * 2 ** 20;
const MOST_BUSY_MS = 5000;
const ONLY_COMMENTS = /^(\s|;|--[^\n]*(\n|$)|\/\*([^*]|\*(?!\/))*\*\/)*$/;

/** These reach beyond the connection, and so would outlast the statement. */
const PROCESS_PRAGMAS = /^(hard_heap_limit|soft_heap_limit|temp_store_directory|data_store_directory)$/i;

// SQLite holds the main thread and has no memory limit in this build. So another thread ends the process if it
// grows too large, or if the runtime has been killed and nobody else is left to end an endless statement.
const WATCH = `setInterval(() => {
  const isOrphan = process.ppid !== ${process.ppid};
  if (isOrphan || process.memoryUsage.rss() > ${MAX_MEMORY_BYTES}) process.kill(process.pid, 'SIGKILL');
}, 100)`;
new Worker(WATCH, { eval: true }).unref();

/** Runs a statement. An error does not keep its class across processes, so it is returned as data. */
export default function run(statement: Statement): Table | { failure: Failure } {
  let connection: DatabaseSync;
  try {
    connection = open(statement);
  } catch (error) {
    return { failure: unreachable(error) };
  }
  try {
    return execute(connection, statement);
  } catch (error) {
    if (statement.readOnly && /readonly database/.test(String(error))) return { failure: READ_ONLY };
    return { failure: rejected(error, 'SELECT sql FROM sqlite_schema') };
  } finally {
    connection.close();
  }
}

function open({ database, readOnly }: Statement): DatabaseSync {
  // SQLite would make an empty database of a mistyped path.
  statSync(database.url);
  const connection = new DatabaseSync(database.url, { readOnly, defensive: true, timeout: MOST_BUSY_MS });
  // ATTACH and VACUUM INTO open other files, even from a read-only connection.
  connection.setAuthorizer((action, subject) => {
    const attaches = action === constants.SQLITE_ATTACH && subject !== '';
    const outlasts = action === constants.SQLITE_PRAGMA && PROCESS_PRAGMAS.test(subject ?? '');
    return attaches || outlasts ? constants.SQLITE_DENY : constants.SQLITE_OK;
  });
  return connection;
}

function execute(connection: DatabaseSync, { database, sql, params, readOnly }: Statement): Table {
  const prepared = connection.prepare(sql);
  // SQLite would run the first and silently drop the rest.
  if (!ONLY_COMMENTS.test(restAfter(prepared.expandedSQL ?? '', sql))) throw new Error('There are several statements.');
  prepared.setReadBigInts(true);
  prepared.setReturnArrays(true);

  const rows = new Rows(database.maxRows);
  for (const row of prepared.iterate(...params.map(bindable)) as Iterable<unknown> as Iterable<unknown[]>) {
    if (!rows.add(row) && readOnly) break;
  }
  const columns = prepared.columns().map(({ name }) => name);
  return rows.table(columns, readOnly ? undefined : Number(connection.prepare('SELECT changes() AS n').get()?.n));
}

/** What follows the first statement. Its expanded form has other placeholders, but the same semicolons. */
function restAfter(expanded: string, sql: string): string {
  if (!expanded.endsWith(';')) return '';
  const semicolons = expanded.split(';').length - 1;
  return sql.split(';').slice(semicolons).join(';');
}

/** A JavaScript number is bound as a float, so 7 would be stored in a text column as "7.0". */
function bindable(value: Statement['params'][number]): string | number | bigint | null {
  return typeof value === 'boolean' || Number.isSafeInteger(value) ? BigInt(value as number) : value;
}
