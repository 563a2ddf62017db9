import { lockTask } from './append.js';
import type { Sql } from './database.js';
import { Owned, type OwnedRow } from './owned.js';

/** What a webhook is stored with, beside its scope. */
export type NewWebhook = Omit<OwnedRow, 'created_at'> & { events: readonly string[] };

/** The places that are told of events: of all tasks, of one user's, or of a single task. */
export class Webhooks extends Owned<OwnedRow> {
  protected readonly noun = 'webhook';

  /** All but those that follow a single task. */
  list(user?: string): Promise<OwnedRow[]> {
    return this.select({ 'scope NOT LIKE ?': 'task:%', 'owner = ?': user });
  }

  following(task: string, user?: string): Promise<OwnedRow[]> {
    return this.select({ 'scope = ?': `task:${task}`, 'owner = ?': user });
  }

  /** The ids of those that have something to be sent. */
  due(now: number): Promise<{ id: string }[]> {
    const select = 'SELECT id FROM webhooks WHERE id IN (SELECT webhook FROM deliveries WHERE due_at <= ?)';
    return this.database.query(select, now);
  }

  /** Stores one that hears of a user's tasks, or of everyone's. */
  save(webhook: NewWebhook, user?: string): Promise<void> {
    return upsert(this.database, webhook, user === undefined ? 'all' : `user:${user}`);
  }

  /** Stores one that follows a task. If that has settled already, its last event is queued. */
  follow(webhook: NewWebhook, task: string): Promise<void> {
    return this.database.transaction(async (sql) => {
      await lockTask(sql, task);
      await upsert(sql, webhook, `task:${task}`);
      await sql.execute(
        `INSERT INTO deliveries (webhook, task, seq, attempts, due_at) SELECT ?, task, seq, 0, at FROM events
         WHERE task = ? AND seq = (SELECT MAX(seq) FROM events WHERE task = ?)
           AND type IN ('task.finished', 'task.waiting') ON CONFLICT DO NOTHING`,
        ...[webhook.id, task, task],
      );
    });
  }

  delete(id: string): Promise<void> {
    return this.database.transaction((sql) => deleteWebhooks(sql, 'id = ?', id));
  }
}

/** Deletes the webhooks that meet a condition, with what they have not yet been sent. */
export async function deleteWebhooks(sql: Sql, condition: string, ...values: string[]): Promise<void> {
  await sql.execute(`DELETE FROM deliveries WHERE webhook IN (SELECT id FROM webhooks WHERE ${condition})`, ...values);
  await sql.execute(`DELETE FROM webhooks WHERE ${condition}`, ...values);
}

async function upsert(sql: Sql, row: NewWebhook, scope: string): Promise<void> {
  await sql.execute(
    `INSERT INTO webhooks (id, owner, source, key_id, scope, events, definition, created_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE
       SET owner = excluded.owner, key_id = excluded.key_id, events = excluded.events, definition = excluded.definition`,
    ...[row.id, row.owner, row.source, row.key_id, scope, JSON.stringify(row.events), row.definition, Date.now()],
  );
}
