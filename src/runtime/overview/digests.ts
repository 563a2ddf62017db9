import { setImmediate } from 'node:timers/promises';
import type { StoredEvent } from '../../journal/events.js';
import type { ModelUsage } from '../../journal/message.js';
import type { Sql } from '../../store/database.js';
import { type EventRow, readEvent } from '../../store/journals.js';

/** Tasks read at a time, which bounds both memory and how long other work waits for the database. */
const PAGE = 200;

interface Row {
  number: number;
  id: string;
  user: string;
  agent: string;
  createdAt: number;
}

/** As much of a task as an overview needs. */
export interface Digest extends Row {
  /** When it first ran, or ended without running. */
  dequeuedAt?: number;
  ending?: StoredEvent<'task.finished'>;
  calls: { model: string; usage: ModelUsage }[];
  alerts: StoredEvent<'alert.raised' | 'anomaly.found'>[];
}

/** The tasks that were submitted since a moment, newest first. */
export async function* digestsSince(
  sql: Sql,
  since: number,
  { user, agent }: { user?: string; agent?: string },
): AsyncGenerator<Digest[], void> {
  const given = Object.entries({ owner: user, agent }).filter(([, value]) => value !== undefined);
  const conditions = given.map(([column]) => `AND ${column} = ?`).join(' ');
  const values = given.map(([, value]) => value as string);

  for (let before = Number.MAX_SAFE_INTEGER; ; ) {
    const rows = await sql.query<Row>(
      `SELECT number, id, owner AS "user", agent, created_at AS "createdAt" FROM tasks
       WHERE number < ? ${conditions} ORDER BY number DESC LIMIT ?`,
      ...[before, ...values, PAGE],
    );
    const recent = rows.filter(({ createdAt }) => createdAt >= since);
    if (recent.length === 0) return;
    yield await digestsOf(sql, recent);
    before = (rows.at(-1) as Row).number;
    // The embedded store answers without yielding, and running tasks must not wait for a whole overview.
    await setImmediate();
  }
}

async function digestsOf(sql: Sql, rows: Row[]): Promise<Digest[]> {
  const digests = new Map<string, Digest>(rows.map((row) => [row.id, { ...row, calls: [], alerts: [] }]));
  const events = await sql.query<EventRow & { task: string }>(
    `SELECT task, seq, at, type, path, payload FROM events WHERE task IN (${rows.map(() => '?').join()})
       AND type IN ('task.started', 'task.finished', 'model.finished', 'alert.raised', 'anomaly.found')`,
    ...digests.keys(),
  );
  for (const row of events) add(digests.get(row.task) as Digest, readEvent(row.task, row));
  return [...digests.values()];
}

function add(digest: Digest, event: StoredEvent): void {
  if (event.copied) return;
  if (event.type.startsWith('task.')) digest.dequeuedAt = Math.min(digest.dequeuedAt ?? event.at, event.at);
  if (event.type === 'task.finished') digest.ending = event;
  if (event.type === 'model.finished') digest.calls.push(event.reply);
  if (event.type === 'alert.raised' || event.type === 'anomaly.found') digest.alerts.push(event);
}
