import { messageOf } from '../../base/error.js';
import { sleep } from '../../base/sleep.js';
import type { StoredEvent } from '../../journal/events.js';
import type { TaskStatus } from '../../journal/task.js';
import { allOf } from '../../store/condition.js';
import { VISIBLE } from '../../store/members.js';
import type { Store } from '../../store/store.js';
import type { TaskFilter } from '../../store/tasks.js';
import type { Overview, OverviewQuery } from '../reports/overview-schema.js';
import type { Actor } from '../request.js';
import { type Page, pageOf } from './task-list.js';

const POLL_MS = 300;
/** An event is stamped before it is committed, perhaps by another machine's clock, so each look goes back a little. */
const OVERLAP_MS = 2000;
/** The most time that one look covers, which bounds what a reader who fell behind can make us hold. */
const STRIDE_MS = 5000;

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

type RecentQuery = Omit<TaskFilter, 'agent'> & { since?: number; after?: string; limit: number };

/** `reach.activity`: what all tasks are doing. */
export class Activity {
  readonly #store: Store;

  /** @internal */
  constructor(store: Store) {
    this.#store = store;
  }

  /** Calls `listener` with each event that this runtime commits, until the function that it gives is called. */
  listen(listener: (event: StoredEvent, task: { id: string; user: string; agent: string }) => void): () => void {
    return this.#store.commits.listen(({ lease, agent, entries }) => {
      for (const { event } of entries) {
        try {
          listener(event, { id: lease.task, user: lease.user, agent });
        } catch (error) {
          process.emitWarning(`An activity listener threw: ${messageOf(error)}`);
        }
      }
    });
  }

  /** The changes from about now on, in any process that shares the store, until the signal aborts. */
  async *changes({ user, signal }: Actor & { signal: AbortSignal }): AsyncGenerator<Change, void> {
    let seen = new Set<string>();
    for (let reached = Date.now(); !signal.aborted; await sleep(POLL_MS, signal).catch(() => {})) {
      const from = reached - OVERLAP_MS;
      reached = Math.min(Date.now(), reached + STRIDE_MS);
      const changes = await this.#between(from, reached, user);
      yield* changes.filter((change) => !seen.has(keyOf(change)));
      seen = new Set(changes.map(keyOf));
    }
  }

  /** @internal The ids of tasks by their last change, newest first, and how many there are in all. */
  async recent({
    user,
    thread,
    status,
    since = 0,
    after,
    limit,
  }: RecentQuery): Promise<Page<string> & { total: number }> {
    const { sql, values } = allOf({ 'owner = ?': user, 'thread = ?': thread, 'status = ?': status });
    const matching = `FROM (
      SELECT id, number, (SELECT at FROM events WHERE task = tasks.id ORDER BY seq DESC LIMIT 1) AS at FROM tasks
      WHERE ${sql}) AS changed WHERE at >= ?`;
    const { database } = this.#store;
    const [counted] = await database.query<{ total: number }>(`SELECT COUNT(*) AS total ${matching}`, ...values, since);
    const rows = await database.query<{ id: string; number: number; at: number }>(
      `SELECT id, number, at ${matching} AND (at, number) < (?, ?) ORDER BY at DESC, number DESC LIMIT ?`,
      ...[...values, since, ...(after?.split('-').map(Number) ?? [Number.MAX_SAFE_INTEGER, 0]), limit + 1],
    );
    const { items, next } = pageOf(rows, limit, ({ at, number }) => `${at}-${number}`);
    return { items: items.map(({ id }) => id), next, total: counted?.total ?? 0 };
  }

  /** How many tasks are in each unfinished status, over all processes. */
  async backlog(): Promise<Record<'queued' | 'running' | 'waiting', number>> {
    const rows = await this.#store.database.query<{ status: string; tasks: number }>(
      "SELECT status, COUNT(*) AS tasks FROM tasks WHERE status IN ('queued', 'running', 'waiting') GROUP BY status",
    );
    return { queued: 0, running: 0, waiting: 0, ...Object.fromEntries(rows.map((row) => [row.status, row.tasks])) };
  }

  /** What the tasks of the last hours did, over time and by agent, model and user. */
  async overview(query: OverviewQuery = {}): Promise<Overview> {
    const { overviewOf } = await import('../reports/overview.js');
    return overviewOf(this.#store.database, query);
  }

  /** The live nodes on PostgreSQL, with the tasks that each is running. The embedded store has none. */
  async workers(): Promise<{ name: string; slots: number; running: number }[]> {
    if (!this.#store.cluster) return [];
    return this.#store.database.query(
      `SELECT name, slots, (SELECT COUNT(*) FROM tasks WHERE status = 'running' AND holder = name) AS running
       FROM live_nodes ORDER BY name`,
    );
  }

  #between(from: number, to: number, user: string | undefined): Promise<Change[]> {
    const { sql, values } = allOf({ 'at >= ?': from, 'at <= ?': to, [VISIBLE]: user });
    // The list of types is that of the index `events_by_time`, and the cross join makes SQLite start from it.
    return this.#store.database.query(
      `SELECT type, task AS "taskId", seq, at, agent, owner AS "user", status FROM events CROSS JOIN tasks
       WHERE type IN ('task.submitted', 'task.started', 'task.waiting', 'task.finished', 'approval.requested')
         AND tasks.id = events.task AND ${sql}
       ORDER BY at, seq`,
      ...values,
    );
  }
}

function keyOf({ taskId, seq }: Change): string {
  return `${taskId}/${seq}`;
}
