import type { StoredEvent } from '../journal/events.js';
import type { Parameter, Sql } from './database.js';
import { type EventRow, readEvent } from './journals.js';

/** Tasks read at a time, which bounds both memory and how long other work waits for the database. */
const PAGE = 100;
/** A task that was over before the period began is ruled out by one event, rather than by each. */
const LAST_EVENT_AT = '(SELECT at FROM events AS own WHERE own.task = tasks.id ORDER BY seq DESC LIMIT 1)';

/** Which calls to read. Times are in milliseconds, from `since` up to but not including `before`. */
export interface UsageFilter {
  user?: string | undefined;
  agent?: string | undefined;
  since: number;
  before: number;
}

/** A finished model call or tool call, and whose it was. */
export interface UsageEvent {
  task: string;
  user: string;
  agent: string;
  event: StoredEvent<'model.finished' | 'tool.finished'>;
}

/** The finished calls in every journal, a page at a time, each task's together. */
export async function* usageEvents(sql: Sql, filter: UsageFilter): AsyncGenerator<UsageEvent[]> {
  const given = Object.entries({ owner: filter.user, agent: filter.agent }).filter(([, value]) => value !== undefined);
  const conditions = given.map(([column]) => `AND ${column} = ?`).join(' ');
  const values = given.map(([, value]) => value as Parameter);

  for (let after = 0; ; ) {
    const page = await sql.query<{ number: number }>(
      `SELECT number FROM tasks WHERE number > ? AND created_at < ? ${conditions} ORDER BY number LIMIT ?`,
      ...[after, filter.before, ...values, PAGE],
    );
    const last = page.at(-1)?.number;
    if (last === undefined) return;

    const rows = await sql.query<EventRow & { task: string; owner: string; agent: string }>(
      `SELECT task, owner, agent, seq, at, type, path, payload FROM tasks JOIN events ON events.task = tasks.id
       WHERE number > ? AND number <= ? ${conditions} AND ${LAST_EVENT_AT} >= ?
         AND type IN ('model.finished', 'tool.finished') AND at >= ? AND at < ?
       ORDER BY number`,
      ...[after, last, ...values, filter.since, filter.since, filter.before],
    );
    yield rows.map(
      (row) => ({ task: row.task, user: row.owner, agent: row.agent, event: readEvent(row.task, row) }) as UsageEvent,
    );
    after = last;
  }
}
