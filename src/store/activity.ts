import type { TaskStatus } from '../journal/task.js';
import { allOf } from './condition.js';
import type { Sql } from './database.js';
import { VISIBLE } from './members.js';
import type { TaskFilter } from './tasks.js';

/** A turn in some task's life. `status` is the task's when the change was noticed. */
export interface Change {
  type: 'task.submitted' | 'task.started' | 'task.waiting' | 'task.finished' | 'approval.requested';
  taskId: string;
  seq: number;
  at: number;
  agent: string;
  user: string;
  status: TaskStatus;
}

/** Which tasks to list, of those that have changed `since` a moment. */
export type RecentFilter = Omit<TaskFilter, 'agent'> & { since?: number };

/** How many tasks are in each unfinished status. */
export type Backlog = Record<'queued' | 'running' | 'waiting', number>;

/** A live node, with how many tasks it is running. */
export type Worker = { name: string; slots: number; running: number };

type RecentRow = { id: string; number: number; at: number };

/** Reads across all tasks. */
export class Activity {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  between(from: number, to: number, user: string | undefined): Promise<Change[]> {
    const { sql, values } = allOf({ 'at >= ?': from, 'at <= ?': to, [VISIBLE]: user });
    // The list of types is that of the index `events_by_time`, and the cross join makes SQLite start from it.
    return this.#sql.query(
      `SELECT type, task AS "taskId", seq, at, agent, owner AS "user", status FROM events CROSS JOIN tasks
       WHERE type IN ('task.submitted', 'task.started', 'task.waiting', 'task.finished', 'approval.requested')
         AND tasks.id = events.task AND ${sql}
       ORDER BY at, seq`,
      ...values,
    );
  }

  /** By their last change, newest first, from before an `at` and a `number`. `total` counts those on every page. */
  async recent(
    { user, thread, status, since = 0 }: RecentFilter,
    limit: number,
    before: number[] = [Number.MAX_SAFE_INTEGER, 0],
  ): Promise<{ rows: RecentRow[]; total: number }> {
    const { sql, values } = allOf({ 'owner = ?': user, 'thread = ?': thread, 'status = ?': status });
    const matching = `FROM (
      SELECT id, number, (SELECT at FROM events WHERE task = tasks.id ORDER BY seq DESC LIMIT 1) AS at FROM tasks
      WHERE ${sql}) AS changed WHERE at >= ?`;
    const [counted] = await this.#sql.query<{ total: number }>(
      `SELECT COUNT(*) AS total ${matching}`,
      ...values,
      since,
    );
    const select = `SELECT id, number, at ${matching} AND (at, number) < (?, ?) ORDER BY at DESC, number DESC LIMIT ?`;
    return { rows: await this.#sql.query(select, ...values, since, ...before, limit), total: counted?.total ?? 0 };
  }

  async backlog(): Promise<Backlog> {
    const rows = await this.#sql.query<{ status: string; tasks: number }>(
      "SELECT status, COUNT(*) AS tasks FROM tasks WHERE status IN ('queued', 'running', 'waiting') GROUP BY status",
    );
    return { queued: 0, running: 0, waiting: 0, ...Object.fromEntries(rows.map((row) => [row.status, row.tasks])) };
  }

  /** Only PostgreSQL has nodes. */
  workers(): Promise<Worker[]> {
    return this.#sql.query(
      `SELECT name, slots, (SELECT COUNT(*) FROM tasks WHERE status = 'running' AND holder = name) AS running
       FROM live_nodes ORDER BY name`,
    );
  }
}
