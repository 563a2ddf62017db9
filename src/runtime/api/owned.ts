import { ReachError } from '../../base/error.js';
import { allOf } from '../../store/condition.js';
import type { Sql } from '../../store/database.js';
import type { Actor } from '../request.js';

const MOST_PER_USER = 100;

/** Who sets up a schedule or a webhook. It works only for as long as the key that they used, if any. */
export interface Maker extends Actor {
  keyId?: string;
}

/** The columns that schedules and webhooks have in common. */
export interface OwnedRow {
  id: string;
  owner: string;
  source: 'config' | 'api';
  key_id: string | null;
  definition: string;
  created_at: number;
}

/** A table of things that users set up, through the API or in the config. */
export class Owned<Row extends OwnedRow> {
  readonly #sql: Sql;
  readonly #noun: string;

  /** The table's name is the plural of `noun`. */
  constructor(sql: Sql, noun: 'schedule' | 'webhook') {
    this.#sql = sql;
    this.#noun = noun;
  }

  /** A user's, or everyone's for the operator, oldest first. */
  list({ user }: Actor, condition: string = '1 = 1'): Promise<Row[]> {
    const { sql, values } = allOf({ 'owner = ?': user });
    const select = `SELECT * FROM ${this.#noun}s WHERE ${condition} AND ${sql} ORDER BY created_at, id`;
    return this.#sql.query(select, ...values);
  }

  /** Another user's is as unknown as one that does not exist. */
  async get(id: string, { user }: Actor): Promise<Row> {
    const noun = this.#noun;
    const [row] = await this.#sql.query<Row>(`SELECT * FROM ${noun}s WHERE id = ?`, id);
    if (row && (user === undefined || row.owner === user)) return row;
    throw new ReachError({
      code: `${noun}_not_found`,
      message: `There is no ${noun} ${id}.`,
      hint: `List the ${noun}s.`,
    });
  }

  /** Like `get`, but refuses one from the config, which would come back at the next start. */
  async changeable(id: string, actor: Actor): Promise<Row> {
    const row = await this.get(id, actor);
    if (row.source === 'api') return row;
    const message = `The ${this.#noun} ${id} comes from the config.`;
    throw new ReachError({ code: 'config_conflict', message, hint: 'Change it there, and restart the server.' });
  }

  /** Throws if a user already has as many as they may. */
  checkRoom(count: number): void {
    if (count < MOST_PER_USER) return;
    const message = `There are already ${MOST_PER_USER} ${this.#noun}s, which is the most.`;
    throw new ReachError({ code: 'limit_conflict', message, hint: 'Delete one first.' });
  }
}
