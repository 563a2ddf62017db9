import type { Database, Parameter } from './database.js';

/** An event that a webhook has not yet taken. */
export interface Delivery {
  taskId: string;
  seq: number;
  attempts: number;
  /** When it is tried next. Null once it has been given up. */
  dueAt: number | null;
  error: string | null;
}

/** A delivery that is to be tried now, with its webhook's id and sealed definition. */
export type Due = Pick<Delivery, 'taskId' | 'seq' | 'attempts'> & { webhook: string; definition: string };

/** What the outbox has queued for webhooks. */
export class Deliveries {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** The latest thousand of a webhook. */
  list(webhook: string): Promise<Delivery[]> {
    const select = `SELECT task AS "taskId", deliveries.seq, attempts, due_at AS "dueAt", error
      FROM deliveries JOIN tasks ON tasks.id = task WHERE webhook = ? ORDER BY number DESC, seq DESC LIMIT 1000`;
    return this.#database.query(select, webhook);
  }

  due(webhook: string, now: number, limit: number): Promise<Due[]> {
    const select = `SELECT webhook, task AS "taskId", seq, attempts, definition
      FROM deliveries JOIN webhooks ON webhooks.id = webhook WHERE webhook = ? AND due_at <= ? ORDER BY due_at LIMIT ?`;
    return this.#database.query(select, webhook, now, limit);
  }

  /** Counts an attempt, and keeps others off until a moment. Gives false if another process was first. */
  claim(due: Due, until: number): Promise<boolean> {
    const update = 'UPDATE deliveries SET attempts = attempts + 1, due_at = ? WHERE attempts = ? AND';
    return this.#change(due, update, until, due.attempts);
  }

  /** With no `dueAt`, it is given up. */
  async fail(due: Due, error: string, dueAt: number | null): Promise<void> {
    await this.#change(due, 'UPDATE deliveries SET due_at = ?, error = ? WHERE', dueAt, error);
  }

  async delete(due: Due): Promise<void> {
    await this.#change(due, 'DELETE FROM deliveries WHERE');
  }

  /** Losing one of these to a power cut only means that something is sent again, so none waits for the disk. */
  async #change({ webhook, taskId, seq }: Due, start: string, ...values: Parameter[]): Promise<boolean> {
    const text = `${start} webhook = ? AND task = ? AND seq = ?`;
    return (
      (await this.#database.transaction((sql) => sql.execute(text, ...values, webhook, taskId, seq), 'process')) > 0
    );
  }
}
