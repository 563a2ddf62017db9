import { setImmediate } from 'node:timers/promises';
import { ReachError } from '../base/error.js';
import { parseJson } from '../base/json.js';
import { type Summary, summaryOf } from '../journal/summary.js';
import { allOf } from './condition.js';
import type { Sql } from './database.js';
import { type EventRow, readEvent } from './journals.js';

/** How many are read at a time, which bounds both memory and how long other work waits for the database. */
const SUMMARIES_AT_ONCE = 2000;
const JOURNALS_AT_ONCE = 50;

/** Which tasks to read: those that did anything from `since` up to but not including `before`. */
export interface SummaryFilter {
  user?: string | undefined;
  agent?: string | undefined;
  since?: number | undefined;
  before?: number | undefined;
}

/** A page of tasks as one row, since a long text is read several times faster than many short ones. */
interface PageRow {
  last: number | null;
  summaries: string | null;
  /** The ids of the tasks that have no summary. */
  others: string | null;
}

/** The summaries of tasks, a page at a time from the newest. A page may be empty, and has no order within it. */
export async function* summaries(sql: Sql, filter: SummaryFilter): AsyncGenerator<Summary[], void> {
  const whose = allOf({ 'owner = ?': filter.user, 'agent = ?': filter.agent });
  const active = allOf({ 'COALESCE(stopped_at, ?) >= ?': filter.since, 'created_at < ?': filter.before });
  const page = `FROM (SELECT * FROM tasks WHERE number < ? AND ${whose.sql} ORDER BY number DESC LIMIT ?) AS page`;
  const select = `SELECT min(number) AS last, string_agg(summary, ',') FILTER (WHERE ${active.sql}) AS summaries,
    string_agg(id, ',') FILTER (WHERE summary IS NULL AND ${active.sql}) AS others ${page}`;

  for (let before = Number.MAX_SAFE_INTEGER; ;) {
    const values = [...active.values, ...active.values, before, ...whose.values, SUMMARIES_AT_ONCE];
    const [row] = await sql.query<PageRow>(select, ...values);
    if (!row?.last) return;
    const kept = parseJson(`[${row.summaries ?? ''}]`) as Summary[] | undefined;
    if (!kept) throw damagedSummary();
    yield kept.concat(await folded(sql, row.others?.split(',') ?? []));
    before = row.last;
    // The embedded store answers without yielding, and running tasks must not wait for a whole report.
    await setImmediate();
  }
}

/** Makes summaries from the journals, for tasks that are under way. */
async function folded(sql: Sql, ids: string[]): Promise<Summary[]> {
  const made: Summary[] = [];
  for (let start = 0; start < ids.length; start += JOURNALS_AT_ONCE) {
    const some = ids.slice(start, start + JOURNALS_AT_ONCE);
    const rows = await sql.query<EventRow & { task: string }>(
      `SELECT task, seq, at, type, path, payload FROM events WHERE task IN (${some.map(() => '?')}) ORDER BY task, seq`,
      ...some,
    );
    for (const [id, own] of Map.groupBy(rows, ({ task }) => task)) {
      const events = own.map((row) => readEvent(id, row));
      made.push(summaryOf(id, events));
    }
    await setImmediate();
  }
  return made;
}

function damagedSummary(): ReachError {
  return new ReachError({
    code: 'store_damaged',
    message: 'The summary of a task cannot be read from the store.',
    hint: 'Restore the store from a backup, or have reports read the journals: UPDATE tasks SET summary = NULL',
  });
}
