import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { Presence } from '../presence.js';
import type { PostgresDatabase } from './database.js';
import { unavailable } from './errors.js';
import { Signals } from './signals.js';
import { connectionTo, Statements } from './statements.js';

const BEAT_MS = 1000;
const RECONNECT_MS = 250;
const PATIENCE_MS = 5000;

const BEAT = `INSERT INTO nodes (name, slots, folders, seen_at) VALUES (?, ?, ?, now())
  ON CONFLICT (name) DO UPDATE SET slots = excluded.slots, seen_at = excluded.seen_at`;
const SWEEP = `DELETE FROM nodes WHERE seen_at < now() - interval '1 minute';
  DELETE FROM commits WHERE at < now() - interval '30 days'`;

/**
 * This runtime among the others. It is alive while its heart beats, since a frozen process keeps its connections.
 * The beats and signals have a connection of their own, so a busy pool never looks like death or an outage.
 */
export class Node implements Presence {
  readonly signals = new Signals();
  /** How many tasks this node takes from the queue at once. */
  slots = 0;
  readonly #name = randomUUID();
  readonly #url: string;
  readonly #folders: string;
  readonly #database: PostgresDatabase;
  readonly #closing = new AbortController();
  #sql: Statements | undefined;
  #living: Promise<void> | undefined;

  constructor(url: string, database: PostgresDatabase, folders: string) {
    this.#url = url;
    this.#database = database;
    this.#folders = folders;
  }

  async join(): Promise<void> {
    const client = await this.#connect();
    this.#living = this.#live(client);
    await client.query(SWEEP);
  }

  holder(): string {
    return this.#name;
  }

  async isAlive(holder: string): Promise<boolean> {
    return (await this.#database.query('SELECT 1 FROM live_nodes WHERE name = ?', holder)).length > 0;
  }

  /** Throws `store_unavailable` during an outage. */
  checkConnected(): void {
    if (!this.#sql) throw unavailable();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#living;
  }

  async #beat(): Promise<void> {
    await this.#sql?.execute(BEAT, this.#name, this.slots, this.#folders);
  }

  async #live(first: pg.Client): Promise<void> {
    const { signal } = this.#closing;
    let client: pg.Client | undefined = first;
    while (!signal.aborted) {
      try {
        client ??= await this.#connect();
        await sleep(BEAT_MS, undefined, { signal }).catch(() => {});
        if (!this.#sql) throw unavailable();
        await this.#beat();
      } catch {
        this.#sql = undefined;
        client?.connection.stream.destroy();
        client = undefined;
        await sleep(RECONNECT_MS);
      }
    }
    await this.signals.flush();
    await this.#sql?.execute('DELETE FROM nodes WHERE name = ?', this.#name).catch(() => {});
    await client?.end();
  }

  async #connect(): Promise<pg.Client> {
    const client = new pg.Client({ ...connectionTo(this.#url), query_timeout: PATIENCE_MS });
    client.on('error', () => {
      if (this.#sql?.client === client) this.#sql = undefined;
    });
    try {
      await client.connect();
      const sql = new Statements(client);
      await sql.execute('SET synchronous_commit = off');
      await this.signals.attach(sql);
      this.#sql = sql;
      await this.#beat();
      return client;
    } catch (error) {
      client.connection.stream.destroy();
      throw error;
    }
  }
}
