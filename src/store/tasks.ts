import { isFinal, type Origin, type TaskStatus } from '../journal/task.js';
import type { Lease } from './append.js';
import { allOf } from './condition.js';
import type { Sql } from './database.js';
import type { Presence } from './presence.js';

/** What the store knows of a task without reading its journal. */
export interface TaskRow {
  /** The order of submission. */
  number: number;
  id: string;
  owner: string;
  agent: string;
  thread: string | null;
  origin: Origin;
  status: TaskStatus;
  holder: string | null;
  epoch: number;
  created_at: number;
}

/** Which tasks to list. */
export interface TaskFilter {
  user?: string;
  agent?: string;
  thread?: string;
  status?: TaskStatus;
}

const SELECT_TASKS = 'SELECT number, id, owner, agent, thread, origin, status, holder, epoch, created_at FROM tasks';
const UNFINISHED = "status IN ('queued', 'running', 'waiting')";

/** Finds tasks and hands out their leases. */
export class Tasks {
  readonly #sql: Sql;
  readonly #presence: Presence;

  constructor(sql: Sql, presence: Presence) {
    this.#sql = sql;
    this.#presence = presence;
  }

  async get(id: string): Promise<TaskRow | undefined> {
    const [row] = await this.#sql.query<TaskRow>(`${SELECT_TASKS} WHERE id = ?`, id);
    return row;
  }

  /** Newest first, from the one before the task with number `before`. */
  list({ user, agent, thread, status }: TaskFilter, limit: number, before?: number): Promise<TaskRow[]> {
    const { sql, values } = allOf({
      'number < ?': before,
      'owner = ?': user,
      'agent = ?': agent,
      'thread = ?': thread,
      'status = ?': status,
    });
    return this.#sql.query(`${SELECT_TASKS} WHERE ${sql} ORDER BY number DESC LIMIT ?`, ...values, limit);
  }

  /** The task whose turn it is on a user's thread: the oldest that has not ended. */
  async front(user: string, thread: string): Promise<TaskRow | undefined> {
    const [row] = await this.#sql.query<TaskRow>(
      `${SELECT_TASKS} WHERE owner = ? AND thread = ? AND ${UNFINISHED} ORDER BY number LIMIT 1`,
      user,
      thread,
    );
    return row;
  }

  /** Whether any task that has ended on a user's thread read untrusted content. */
  async isThreadTainted(user: string, thread: string): Promise<boolean> {
    const select = 'SELECT 1 FROM tasks WHERE owner = ? AND thread = ? AND tainted = 1 LIMIT 1';
    return (await this.#sql.query(select, user, thread)).length > 0;
  }

  /** The tasks that should be making progress, oldest first. */
  unsettled(): Promise<TaskRow[]> {
    return this.#sql.query(`${SELECT_TASKS} WHERE status IN ('queued', 'running') ORDER BY number`);
  }

  /** Whether some other live runtime has the task's lease. */
  async isHeldElsewhere({ holder }: TaskRow): Promise<boolean> {
    return holder !== null && holder !== this.#presence.holder() && (await this.#presence.isAlive(holder));
  }

  /** Takes a task's lease, unless it has ended, is held elsewhere or has changed hands since `row` was read. */
  async claim(row: TaskRow): Promise<Lease | undefined> {
    if (isFinal(row.status) || (await this.isHeldElsewhere(row))) return undefined;
    const holder = this.#presence.holder();
    const changed = await this.#sql.execute(
      "UPDATE tasks SET holder = ?, epoch = epoch + 1, status = 'queued' WHERE id = ? AND epoch = ?",
      ...[holder, row.id, row.epoch],
    );
    return changed === 1 ? { task: row.id, user: row.owner, holder, epoch: row.epoch + 1 } : undefined;
  }

  /** The lease under which a new task writes its first event. */
  firstLease(task: string, user: string): Lease {
    return { task, user, holder: this.#presence.holder(), epoch: 1 };
  }
}
