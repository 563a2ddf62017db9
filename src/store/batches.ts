import type { Sql } from './database.js';

/** The id of the batch that was last started with each name. */
export class Batches {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async get(name: string): Promise<string | undefined> {
    const [row] = await this.#sql.query<{ id: string }>('SELECT id FROM batches WHERE name = ?', name);
    return row?.id;
  }

  async set(name: string, id: string): Promise<void> {
    const text = 'INSERT INTO batches VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET id = excluded.id';
    await this.#sql.execute(text, name, id);
  }
}
