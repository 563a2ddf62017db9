import { messageOf } from '../base/error.js';
import { warn } from '../base/warn.js';
import type { Payloads } from '../journal/events.js';
import { pendingOf } from '../journal/folds.js';
import type { Pending } from '../journal/task.js';
import { lockTask } from './append.js';
import { allOf } from './condition.js';
import type { Database, Sql } from './database.js';
import { type EventRow, readEvent } from './journals.js';
import { VISIBLE } from './members.js';
import type { Cluster } from './postgres/cluster.js';

/** A person's answer, as the event that it will become. */
export type Answer =
  | { type: 'approval.answered'; payload: Payloads['approval.answered'] }
  | { type: 'question.answered'; payload: Payloads['question.answered'] };

/** Something left for a task's holder. `seq` is that of the event which asked. */
export type Mail = { task: string; seq: number } & (Answer | { type: 'cancel' });

/** Which open requests to list. */
export interface PendingFilter {
  id?: string;
  kind?: Pending['kind'];
  task?: string;
  user?: string;
}

/** Where any process leaves answers and cancels, since only a task's holder may append to its journal. */
export class Inbox {
  readonly #database: Database;
  readonly #cluster: Cluster | undefined;

  constructor(database: Database, cluster: Cluster | undefined) {
    this.#database = database;
    this.#cluster = cluster;
  }

  /** The approvals and questions that have no answer, oldest first. One that cannot be read is left out. */
  async pending({ id, kind, task, user }: PendingFilter): Promise<Pending[]> {
    const { sql, values } = allOf({
      'inbox.id = ?': id,
      'inbox.kind = ?': kind,
      'inbox.task = ?': task,
      [VISIBLE]: user,
    });
    const rows = await this.#database.query<EventRow & { task: string }>(
      `SELECT events.task, events.seq, events.at, events.type, events.path, events.payload FROM inbox
       JOIN tasks ON tasks.id = inbox.task
       JOIN events ON events.task = inbox.task AND events.seq = inbox.seq
       WHERE inbox.answer IS NULL AND ${sql} ORDER BY events.at, events.seq`,
      ...values,
    );
    return rows.flatMap((row) => {
      try {
        return pendingOf(readEvent(row.task, row)) ?? [];
      } catch (error) {
        warn('store_damaged', messageOf(error));
        return [];
      }
    });
  }

  /** Answers a request. Only the first answer counts: any other gives false. */
  answer(task: string, answer: Answer): Promise<boolean> {
    const fillIn = 'UPDATE inbox SET answer = ? WHERE id = ? AND answer IS NULL';
    return this.#post(task, (sql) => sql.execute(fillIn, JSON.stringify(answer), answer.payload.id));
  }

  /** Asks for a task to be cancelled, unless it has ended. */
  async cancel(task: string): Promise<void> {
    const ask = `INSERT INTO inbox SELECT id, id, 0, 'cancel', '{"type":"cancel"}' FROM tasks
      WHERE id = ? AND status IN ('queued', 'running', 'waiting') ON CONFLICT DO NOTHING`;
    await this.#post(task, (sql) => sql.execute(ask, task));
  }

  /** The mail that no holder has yet put into a journal, for one task or for all. */
  async mail(task?: string): Promise<Mail[]> {
    const { sql, values } = allOf({ 'task = ?': task });
    const rows = await this.#database.query<{ task: string; seq: number; answer: string }>(
      `SELECT task, seq, answer FROM inbox WHERE answer IS NOT NULL AND ${sql}`,
      ...values,
    );
    return rows.map((row) => ({ task: row.task, seq: row.seq, ...JSON.parse(row.answer) }));
  }

  /** Under the lock, either a holder that is about to wait sees the mail, or this sees that the task waits. */
  async #post(task: string, write: (sql: Sql) => Promise<number>): Promise<boolean> {
    const posted = await this.#database.transaction(async (sql) => {
      await lockTask(sql, task);
      if ((await write(sql)) === 0) return false;
      const woken = await sql.execute("UPDATE tasks SET status = 'queued' WHERE id = ? AND status = 'waiting'", task);
      if (woken === 1) await this.#cluster?.queue.enqueue(sql, [task]);
      return true;
    });
    if (posted) this.#cluster?.node.signals.send('work');
    return posted;
  }
}
