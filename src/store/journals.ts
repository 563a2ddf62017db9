import { ReachError } from '../base/error.js';
import { type EventType, eventOf, type StoredEvent } from '../journal/events.js';
import type { Sql } from './database.js';

/** An event as the store has it. */
export interface EventRow {
  seq: number;
  at: number;
  type: EventType;
  path: string;
  payload: string;
}

/** The event that a row of a task's journal holds. */
export function readEvent(task: string, row: EventRow): StoredEvent {
  try {
    return eventOf(row, JSON.parse(row.payload));
  } catch (cause) {
    throw unreadable(task, row.seq, cause);
  }
}

/** Whether an error says that part of the store cannot be read, while the rest may well be. */
export function isDamage(error: unknown): error is ReachError {
  return error instanceof ReachError && error.code === 'store_damaged';
}

function unreadable(task: string, seq: number, cause?: unknown): ReachError {
  const message = `Event ${seq} of task ${task} cannot be read from the store.`;
  const hint = 'See what else is damaged with `reach audit verify`, and restore the store from a backup.';
  return new ReachError({ code: 'store_damaged', message, hint }, { cause });
}

/** Reads journals. */
export class Journals {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** A task's events in order, from the one after `after`. */
  async read(task: string, after: number = 0): Promise<StoredEvent[]> {
    const rows = await this.#sql.query<EventRow>(
      'SELECT seq, at, type, path, payload FROM events WHERE task = ? AND seq > ? ORDER BY seq',
      task,
      after,
    );
    return rows.map((row) => readEvent(task, row));
  }

  /**
   * The journals of up to `limit` tasks on a user's thread, newest first, from the one before the task with id `before`.
   * They come from one query, and each is parsed only when it is reached.
   */
  async *onThread(
    user: string,
    thread: string,
    before: string,
    limit: number,
  ): AsyncGenerator<{ task: string; events: StoredEvent[] }> {
    const rows = await this.#sql.query<EventRow & { task: string }>(
      `SELECT task, seq, at, type, path, payload FROM events JOIN (
         SELECT id, number FROM tasks WHERE owner = ? AND thread = ? AND number < (SELECT number FROM tasks WHERE id = ?)
         ORDER BY number DESC LIMIT ?
       ) AS earlier ON task = earlier.id ORDER BY number DESC, seq`,
      ...[user, thread, before, limit],
    );
    for (const [task, own] of Map.groupBy(rows, (row) => row.task)) {
      yield { task, events: own.map((row) => readEvent(task, row)) };
    }
  }

  /** Only the turns in a task's life, the answers that it was given and its last event, in order. */
  async milestones(task: string): Promise<StoredEvent[]> {
    const rows = await this.#sql.query<EventRow>(
      `SELECT seq, at, type, path, payload FROM events WHERE task = ?
         AND (type LIKE 'task.%' OR type LIKE '%.answered' OR seq = (SELECT MAX(seq) FROM events WHERE task = ?))
       ORDER BY seq`,
      task,
      task,
    );
    return rows.map((row) => readEvent(task, row));
  }

  /** Only a task's first event and its last, with the hash at the head of its chain. */
  async ends(task: string): Promise<{ first: StoredEvent<'task.submitted'>; last: StoredEvent; head: string }> {
    const rows = await this.#sql.query<EventRow & { hash: string }>(
      `SELECT seq, at, type, path, payload, hash FROM events
       WHERE task = ? AND seq IN (1, (SELECT MAX(seq) FROM events WHERE task = ?)) ORDER BY seq`,
      task,
      task,
    );
    const [first, last = first] = rows;
    if (first?.seq !== 1 || !last) throw unreadable(task, 1);
    const submitted = readEvent(task, first) as StoredEvent<'task.submitted'>;
    return { first: submitted, last: readEvent(task, last), head: last.hash };
  }

  /** A user's artifact, by its id or the start of it. */
  async artifact(user: string, id: string): Promise<string | undefined> {
    const [row] = await this.#sql.query<{ content: Uint8Array }>(
      'SELECT content FROM artifacts WHERE owner = ? AND id >= ? AND id < ? LIMIT 1',
      user,
      id,
      `${id}g`,
    );
    return row && Buffer.from(row.content).toString();
  }
}
