import type { Database } from '../../store/database.js';
import type { MemoryFilter } from '../../store/memory-store.js';

/** How a task is to be learned from, as its agent was set up when it started. */
export interface Order {
  /** The memories that the agent works with. */
  within: Pick<MemoryFilter, 'agent' | 'thread'>;
  confidence: number;
}

/** A task that has not been learned from in full. */
export interface Job {
  task: string;
  order: Order;
  /** Its facts and summary are stored. */
  noted: boolean;
  /** The task that reviews it. */
  review: string | null;
}

const ENDED = `SELECT task, settings, noted, review FROM memory_jobs JOIN tasks ON tasks.id = task
  WHERE status IN ('completed', 'failed', 'cancelled')`;

/** The tasks still to be learned from. A task is entered when it starts, so no crash can slip between its end and this. */
export class Backlog {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  enter(task: string, order: Order): Promise<void> {
    const insert = 'INSERT INTO memory_jobs (task, settings, noted) VALUES (?, ?, 0) ON CONFLICT DO NOTHING';
    return this.#change(insert, task, JSON.stringify(order));
  }

  /** The jobs of all tasks that have ended, oldest first, or of just one. */
  async due(task?: string): Promise<Job[]> {
    type Row = { task: string; settings: string; noted: number; review: string | null };
    const rows = await (task === undefined
      ? this.#database.query<Row>(`${ENDED} ORDER BY number`)
      : this.#database.query<Row>(`${ENDED} AND task = ?`, task));
    return rows.map(({ settings, noted, ...job }) => ({ ...job, order: JSON.parse(settings), noted: noted === 1 }));
  }

  markNoted(task: string): Promise<void> {
    return this.#change('UPDATE memory_jobs SET noted = 1 WHERE task = ?', task);
  }

  markReviewed(task: string, review: string): Promise<void> {
    return this.#change('UPDATE memory_jobs SET review = ? WHERE task = ?', review, task);
  }

  finish(task: string): Promise<void> {
    return this.#change('DELETE FROM memory_jobs WHERE task = ?', task);
  }

  async #change(statement: string, ...values: string[]): Promise<void> {
    await this.#database.transaction((sql) => sql.execute(statement, ...values), 'process');
  }
}
