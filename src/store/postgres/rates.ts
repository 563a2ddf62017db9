import type { PostgresDatabase } from './database.js';

/** What one call asks of a provider's limits. */
export interface Demand {
  provider: string;
  tokens: number;
  /** The least time between two calls. */
  intervalMs: number;
  /** The most tokens in any `windowMs`. */
  tokenLimit: number;
  windowMs: number;
}

/** A call that would have to wait longer than this is not booked, since calls that end may free tokens meanwhile. */
const HORIZON_MS = 250;

/** By the database's clock, which is the only one that all nodes share. */
const READY_AT = `SELECT now, GREATEST(now, (SELECT max(at) FROM model_calls WHERE provider = ?) + ?, (
    SELECT at + ? FROM (
      SELECT at, sum(tokens) OVER (ORDER BY at DESC) AS since FROM model_calls WHERE provider = ? AND ?::float8 < 'Infinity'
    ) AS calls WHERE since > ?::float8 ORDER BY at DESC LIMIT 1)) AS "readyAt"
  FROM (SELECT date_part('epoch', clock_timestamp()) * 1000 AS now) AS clock`;

/** Counts the whole cluster's calls against the limits that providers state. */
export class Rates {
  readonly #database: PostgresDatabase;

  constructor(database: PostgresDatabase) {
    this.#database = database;
  }

  /** Books a call to start after `waitMs`. Without a `booking`, ask again after that time. */
  book({ provider, tokens, intervalMs, tokenLimit, windowMs }: Demand): Promise<{ waitMs: number; booking?: number }> {
    return this.#database.transaction(async (sql) => {
      const values = [provider, intervalMs, windowMs, provider, tokenLimit, tokenLimit - tokens];
      const [, rows] = await Promise.all([
        sql.lock(`provider ${provider}`),
        sql.query<{ now: number; readyAt: number }>(READY_AT, ...values),
      ]);
      const { now, readyAt } = rows[0] as (typeof rows)[number];
      if (readyAt - now > HORIZON_MS) return { waitMs: Math.min(readyAt - now - HORIZON_MS, HORIZON_MS) };

      const insert = 'INSERT INTO model_calls (provider, at, tokens) VALUES (?, ?, ?) RETURNING number';
      const expired = now - Math.max(windowMs, intervalMs);
      const [[booked]] = await Promise.all([
        sql.query<{ number: number }>(insert, provider, readyAt, Math.ceil(tokens)),
        sql.execute('DELETE FROM model_calls WHERE provider = ? AND at < ?', provider, expired),
        // Every node waits on this lock, so it is not held for an fsync.
        sql.execute('SET LOCAL synchronous_commit = off'),
      ]);
      return { waitMs: readyAt - now, booking: booked?.number };
    });
  }

  /** Replaces a call's estimate with the tokens that it used. */
  async settle(booking: number, tokens: number): Promise<void> {
    await this.#database.query('UPDATE model_calls SET tokens = ? WHERE number = ?', Math.ceil(tokens), booking);
  }
}
