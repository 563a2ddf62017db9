import { ReachError } from '../base/error.js';
import { allOf } from './condition.js';
import type { Database } from './database.js';

const MOST_PER_USER = 100;

/** The columns that schedules and webhooks have in common. */
export interface OwnedRow {
  id: string;
  owner: string;
  source: 'config' | 'api';
  key_id: string | null;
  definition: string;
  created_at: number;
}

/** A table of things that users set up, through the API or in the config. With no `user`, a call is the operator's. */
export abstract class Owned<Row extends OwnedRow> {
  protected readonly database: Database;
  /** The table's name is the plural of this. */
  protected abstract readonly noun: 'schedule' | 'webhook';

  constructor(database: Database) {
    this.database = database;
  }

  abstract delete(id: string): Promise<void>;

  /** Another user's is as unknown as one that does not exist. */
  async get(id: string, user?: string): Promise<Row> {
    const [row] = await this.select({ 'id = ?': id, 'owner = ?': user });
    if (row && row.id === id) return row;
    const message = `There is no ${this.noun} ${id}.`;
    throw new ReachError({ code: `${this.noun}_not_found`, message, hint: `List the ${this.noun}s.` });
  }

  /** Like `get`, but refuses one from the config, which would come back at the next start. */
  async changeable(id: string, user?: string): Promise<Row> {
    const row = await this.get(id, user);
    if (row.source === 'api') return row;
    const message = `The ${this.noun} ${id} comes from the config.`;
    throw new ReachError({ code: 'config_conflict', message, hint: 'Change it there, and restart the server.' });
  }

  /** Throws if a user already has as many as they may. */
  checkRoom(count: number): void {
    if (count < MOST_PER_USER) return;
    const message = `There are already ${MOST_PER_USER} ${this.noun}s, which is the most.`;
    throw new ReachError({ code: 'limit_conflict', message, hint: 'Delete one first.' });
  }

  /** Deletes those that came from the config, unless they are among the ones that it has now, by id. */
  async keepConfigured(configured: object): Promise<void> {
    for (const { id } of await this.select({ 'source = ?': 'config' })) {
      if (!Object.hasOwn(configured, id)) await this.delete(id);
    }
  }

  /** Oldest first. */
  protected select(tests: Parameters<typeof allOf>[0]): Promise<Row[]> {
    const { sql, values } = allOf(tests);
    return this.database.query(`SELECT * FROM ${this.noun}s WHERE ${sql} ORDER BY created_at, id`, ...values);
  }
}
