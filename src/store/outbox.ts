import type { StoredEvent } from '../journal/events.js';
import type { Lease } from './append.js';
import type { Sql } from './database.js';

/** The events that a webhook can be sent. */
export const ANNOUNCED = ['task.finished', 'task.waiting', 'approval.requested', 'question.asked'] as const;

/** The same, for the check that every appended event passes. */
export const IS_ANNOUNCED: ReadonlySet<string> = new Set(ANNOUNCED);

/** Queues an event for each webhook that wants it. It runs in the event's own transaction, so none is ever lost. */
export function announce(sql: Sql, lease: Lease, { type, seq, at }: StoredEvent): Promise<number> {
  return sql.execute(
    `INSERT INTO deliveries (webhook, task, seq, attempts, due_at)
     SELECT id, ?, CAST(? AS BIGINT), 0, CAST(? AS BIGINT) FROM webhooks WHERE scope IN ('all', ?, ?) AND events LIKE ?`,
    ...[lease.task, seq, at, `user:${lease.user}`, `task:${lease.task}`, `%"${type}"%`],
  );
}
