import type { JsonObject } from '../base/json.js';
import type { Database } from './database.js';

/** What is known for certain of each user, such as their address or account, field by field. */
export class Profiles {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async get(user: string): Promise<JsonObject> {
    const select = 'SELECT field, value FROM profiles WHERE owner = ? ORDER BY field';
    const rows = await this.#database.query<{ field: string; value: string }>(select, user);
    return Object.fromEntries(rows.map(({ field, value }) => [field, JSON.parse(value)]));
  }

  /** Sets the given fields, and removes those that are null. */
  update(user: string, fields: JsonObject): Promise<void> {
    return this.#database.transaction(async (sql) => {
      await sql.lock(`profile ${user}`);
      for (const [field, value] of Object.entries(fields)) {
        await sql.execute('DELETE FROM profiles WHERE owner = ? AND field = ?', user, field);
        if (value !== null)
          await sql.execute('INSERT INTO profiles VALUES (?, ?, ?)', user, field, JSON.stringify(value));
      }
    });
  }
}
