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

/** The event that a row holds. */
export function readEvent(row: EventRow): StoredEvent {
  try {
    return eventOf(row, JSON.parse(row.payload));
  } catch (cause) {
    const message = `The store holds a ${row.type} event that cannot be read.`;
    const hint = '`reach audit verify` names its task. Restore the store from a backup.';
    throw new ReachError({ code: 'store_damaged', message, hint }, { cause });
  }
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
    return rows.map(readEvent);
  }

  /** Only a task's first event and its last, with the hash at the head of its chain. */
  async ends(task: string): Promise<{ first: StoredEvent<'task.submitted'>; last: StoredEvent; head: string }> {
    const rows = await this.#sql.query<EventRow & { hash: string }>(
      `SELECT seq, at, type, path, payload, hash FROM events
       WHERE task = ? AND seq IN (1, (SELECT MAX(seq) FROM events WHERE task = ?)) ORDER BY seq`,
      task,
      task,
    );
    const last = rows.at(-1) as EventRow & { hash: string };
    const first = readEvent(rows[0] as EventRow) as StoredEvent<'task.submitted'>;
    return { first, last: readEvent(last), head: last.hash };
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
