import type { Sql } from './database.js';

/** Other names for tasks. An alias is a digest that covers its user, so nobody can reach another's. */
export class Aliases {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async get(alias: string): Promise<string | undefined> {
    const [row] = await this.#sql.query<{ task: string }>('SELECT task FROM task_aliases WHERE alias = ?', alias);
    return row?.task;
  }

  async set(alias: string, task: string): Promise<void> {
    const text = 'INSERT INTO task_aliases VALUES (?, ?) ON CONFLICT (alias) DO UPDATE SET task = excluded.task';
    await this.#sql.execute(text, alias, task);
  }
}
