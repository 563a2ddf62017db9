import { Tinypool } from 'tinypool';
import { ReachError } from '../../base/error.js';
import { type Statement, type Table, TOO_LARGE } from './statement.js';

/** Shared by the process. These are processes, because a thread cannot be ended while it is inside SQLite. */
let pool: Tinypool | undefined;

/** Runs a statement on a SQLite file. */
export async function runOnSqlite(statement: Statement, signal: AbortSignal): Promise<Table> {
  pool ??= new Tinypool({
    filename: new URL('./sqlite-worker.js', import.meta.url).href,
    runtime: 'child_process',
    minThreads: 0,
    maxThreads: 4,
    idleTimeout: 30_000,
    execArgv: [],
  });
  // The worker returns every error, so it rejects only by ending, which it does when out of memory.
  const outcome = await pool.run(statement, { signal }).catch(() => {
    signal.throwIfAborted();
    return { failure: TOO_LARGE };
  });
  if ('failure' in outcome) throw new ReachError(outcome.failure);
  return outcome;
}
