import { parseJson } from '../base/json.js';
import { eventOf, type StoredEvent } from '../journal/events.js';
import type { Sql } from '../store/database.js';
import type { TaskRow } from '../store/tasks.js';
import type { ChainRow } from './chain-check.js';

const PAGE = 200;

/** The condition that a task has ended. */
export const ENDED = "status IN ('completed', 'failed', 'cancelled')";

/** A task's row, with what the gate and reports read of it. */
export type WholeRow = TaskRow & { tainted: number; stopped_at: number | null; summary: string | null };

/** The rows of the tasks that meet a condition, oldest first, a page at a time. */
export async function* taskPages(
  sql: Sql,
  condition = '1 = 1',
  ...values: (string | number)[]
): AsyncGenerator<WholeRow[]> {
  const select = `SELECT * FROM tasks WHERE number > ? AND (${condition}) ORDER BY number LIMIT ${PAGE}`;
  for (let after: number | undefined = 0; after !== undefined;) {
    const page: WholeRow[] = await sql.query(select, after, ...values);
    if (page.length > 0) yield page;
    after = page[PAGE - 1]?.number;
  }
}

/** A task's events exactly as they are stored. */
export function chainOf(sql: Sql, task: string): Promise<ChainRow[]> {
  return sql.query('SELECT seq, at, type, path, payload, hash FROM events WHERE task = ? ORDER BY seq', task);
}

/** The events in such rows. Unless they were signed, their payloads may have any shape. */
export function eventsIn(rows: readonly ChainRow[]): StoredEvent[] {
  return rows.map((row) => eventOf(row, Object(parseJson(row.payload))));
}
