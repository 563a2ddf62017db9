import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { backoffMs } from '../../base/sleep.js';
import type { Database } from '../database.js';
import { isPassing, storeError } from './errors.js';
import { connectionTo, Statements, type Value } from './statements.js';

const CONNECTIONS = 8;
const FIRST_RETRY_MS = 30;
const MOST_DOUBLINGS = 4;

/** Changes no row if this transaction has been committed before. If that is still in doubt, it waits to know. */
const STAMP = `INSERT INTO commits (lane, serial, at) VALUES (?, ?, now())
  ON CONFLICT (lane) DO UPDATE SET serial = excluded.serial, at = excluded.at WHERE commits.serial < excluded.serial`;

/** A place for one transaction at a time to leave its mark. */
interface Lane {
  name: string;
  serial: number;
}

/**
 * A pool of connections that waits out an outage: whatever a lost connection cuts short is done again, and exactly
 * once. Every commit reaches the disk, since this process outlives a server that would lose the others.
 */
export class PostgresDatabase implements Database {
  /** While this is false, an outage is an error. */
  patient = false;
  readonly #pool: pg.Pool;
  readonly #lanes: Lane[] = [];

  constructor(url: string) {
    this.#pool = new pg.Pool({ ...connectionTo(url), max: CONNECTIONS });
    // The next statement on a broken connection reports it.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  query<Row>(text: string, ...values: Value[]): Promise<Row[]> {
    return this.connected((sql) => sql.query<Row>(text, ...values));
  }

  execute(text: string, ...values: Value[]): Promise<number> {
    return this.transaction((sql) => sql.execute(text, ...values));
  }

  async transaction<T>(work: (sql: Statements) => Promise<T>): Promise<T> {
    const lane = this.#lanes.pop() ?? { name: randomUUID(), serial: 0 };
    lane.serial++;
    let value: T;
    try {
      return await this.connected(async (sql) => {
        const [, isNew] = await Promise.all([sql.client.query('BEGIN'), sql.execute(STAMP, lane.name, lane.serial)]);
        if (isNew) value = await work(sql);
        const { command } = await sql.client.query('COMMIT');
        // That is how PostgreSQL ends a transaction in which a statement failed.
        if (command === 'ROLLBACK') throw new Error('A transaction went on after an error.');
        return value;
      });
    } finally {
      this.#lanes.push(lane);
    }
  }

  /** Does `work`, which must be safe to repeat, on one connection. */
  async connected<T>(work: (sql: Statements) => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#attempt(work);
      } catch (error) {
        if (!this.patient || !isPassing(error)) throw storeError(error);
        await sleep(backoffMs(Math.min(attempt, MOST_DOUBLINGS), FIRST_RETRY_MS));
      }
    }
  }

  close(): Promise<void> {
    this.patient = false;
    return this.#pool.end();
  }

  async #attempt<T>(work: (sql: Statements) => Promise<T>): Promise<T> {
    const client = await this.#pool.connect();
    try {
      const value = await work(new Statements(client));
      client.release();
      return value;
    } catch (error) {
      // Closing the connection rolls back, and keeps what `work` left running out of anyone else's transaction.
      client.release(true);
      throw error;
    }
  }
}
