import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { runtimeClosed } from '../../base/error.js';
import { Lines } from '../../base/lines.js';
import type { Database, Durability, Parameter, Transaction } from '../database.js';
import { storeError } from './errors.js';

/** Runs statements at once, preparing each text one time. */
class Statements implements Transaction {
  readonly #prepared = new Map<string, StatementSync>();
  readonly #connection: DatabaseSync;

  constructor(connection: DatabaseSync) {
    this.#connection = connection;
  }

  async query<Row>(text: string, ...parameters: Parameter[]): Promise<Row[]> {
    return this.prepare(text).all(...parameters) as Row[];
  }

  async execute(text: string, ...parameters: Parameter[]): Promise<number> {
    return this.prepare(text).run(...parameters).changes as number;
  }

  /** A transaction already has the whole database. */
  async lock(): Promise<void> {}

  prepare(text: string): StatementSync {
    let statement = this.#prepared.get(text);
    if (!statement) {
      statement = this.#connection.prepare(text);
      this.#prepared.set(text, statement);
    }
    return statement;
  }
}

/**
 * The turns on each file. Two runtimes in one process share them: waiting for SQLite's lock blocks the thread,
 * so the one that holds the lock could never go on to release it.
 */
const turns = new Lines();

/** One SQLite connection. While a transaction is open, everything else waits, so nothing reads its half-done work. */
export class SqliteDatabase implements Database {
  readonly file: string;
  readonly connection: DatabaseSync;
  readonly #statements: Statements;
  #durability: Durability = 'disk';

  constructor(file: string, connection: DatabaseSync) {
    this.file = file;
    this.connection = connection;
    this.#statements = new Statements(connection);
  }

  query<Row>(text: string, ...parameters: Parameter[]): Promise<Row[]> {
    return this.#inTurn(() => this.#statements.query<Row>(text, ...parameters));
  }

  execute(text: string, ...parameters: Parameter[]): Promise<number> {
    return this.transaction((sql) => sql.execute(text, ...parameters));
  }

  transaction<T>(work: (sql: Transaction) => Promise<T>, durability: Durability = 'disk'): Promise<T> {
    return this.#inTurn(async () => {
      this.#setDurability(durability);
      this.#statements.prepare('BEGIN IMMEDIATE').run();
      try {
        const value = await work(this.#statements);
        this.#statements.prepare('COMMIT').run();
        return value;
      } catch (error) {
        if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
        throw error;
      }
    });
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      try {
        // The driver merges the log only once every statement has been collected, and the file should be whole now.
        this.connection.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
      } catch {
        // As on a full disk. The log stays, and the next opening reads it.
      }
      this.connection.close();
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return turns.join(this.file, work).catch((error) => {
      throw this.connection.isOpen ? storeError(error, this.file) : runtimeClosed();
    });
  }

  /** With a write-ahead log, NORMAL skips the fsync and stays consistent; the next FULL commit flushes both. */
  #setDurability(durability: Durability): void {
    if (durability === this.#durability) return;
    this.connection.exec(`PRAGMA synchronous = ${durability === 'disk' ? 'FULL' : 'NORMAL'}`);
    this.#durability = durability;
  }
}
