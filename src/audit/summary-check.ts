import { isDeepStrictEqual } from 'node:util';
import type { StoredEvent } from '../journal/events.js';
import { summaryOf } from '../journal/summary.js';
import type { Sql } from '../store/database.js';
import type { Fault } from './chain-check.js';
import type { WholeRow } from './records.js';

const STOPS = new Set(['task.waiting', 'task.interrupted', 'task.finished']);

/** Finds that what reports read of a task, its summary and its times, is not what its journal gives. */
export async function summaryFault(sql: Sql, task: WholeRow, events: StoredEvent[]): Promise<Fault | undefined> {
  if (agrees(task, events)) return undefined;
  // The row was read before the journal, and the task may have gone on in between.
  const [now] = await sql.query<WholeRow>('SELECT * FROM tasks WHERE id = ?', task.id);
  if (!isDeepStrictEqual(now, task)) return undefined;
  const message = `Task ${task.id}: the summary or times that reports read differ from its journal.`;
  return { code: 'summary_changed', task: task.id, message };
}

/** Reports go by the journal where a column is null. */
function agrees({ id, created_at, stopped_at, summary }: WholeRow, events: StoredEvent[]): boolean {
  if (created_at !== events[0]?.at) return false;
  if (stopped_at !== null && stopped_at !== events.findLast(({ type }) => STOPS.has(type))?.at) return false;
  try {
    return summary === null || summary === JSON.stringify(summaryOf(id, events));
  } catch {
    // Events that nothing has signed may have any shape.
    return false;
  }
}
