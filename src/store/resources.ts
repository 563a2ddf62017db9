import { sleep } from '../base/sleep.js';
import type { Database } from './database.js';
import type { Presence } from './presence.js';

const POLL_MS = 25;

interface ResourceRow {
  holder: string | null;
  version: string;
}

/** The lock, version and taint of each thing that tools change, shared by all processes. */
export class Resources {
  readonly #database: Database;
  readonly #presence: Presence;

  constructor(database: Database, presence: Presence) {
    this.#database = database;
    this.#presence = presence;
  }

  /** Takes a resource's lock for this runtime, waiting while another live one has it. */
  async lock(name: string, signal?: AbortSignal): Promise<void> {
    while (!(await this.#tryLock(name))) await sleep(POLL_MS, signal);
  }

  async #tryLock(name: string): Promise<boolean> {
    const own = this.#presence.holder();
    const holder = (await this.#row(name))?.holder ?? own;
    if (holder !== own && (await this.#presence.isAlive(holder))) return false;
    const take = `INSERT INTO resources (name, holder) VALUES (?, ?)
      ON CONFLICT (name) DO UPDATE SET holder = excluded.holder WHERE resources.holder IS NULL OR resources.holder = ?`;
    return (await this.#database.transaction((sql) => sql.execute(take, name, own, holder), 'process')) === 1;
  }

  /** Gives up a lock. A row that then says nothing is dropped. */
  unlock(name: string): Promise<void> {
    return this.#database.transaction(async (sql) => {
      await sql.execute(
        'UPDATE resources SET holder = NULL WHERE name = ? AND holder = ?',
        name,
        this.#presence.holder(),
      );
      await sql.execute(
        "DELETE FROM resources WHERE name = ? AND holder IS NULL AND version = '' AND tainted = 0",
        name,
      );
    }, 'process');
  }

  /** The version that the gate last gave a resource whose tool keeps none. */
  async version(name: string): Promise<string> {
    return (await this.#row(name))?.version ?? '';
  }

  /** Only for a resource that is locked. */
  async setVersion(name: string, version: string): Promise<void> {
    await this.#database.execute('UPDATE resources SET version = ? WHERE name = ?', version, name);
  }

  /** Notes for good that a tainted task has written at or under these. */
  taint(names: readonly string[]): Promise<void> {
    const mark = 'INSERT INTO resources (name, tainted) VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET tainted = 1';
    return this.#database.transaction(async (sql) => {
      for (const name of names) await sql.execute(mark, name);
    });
  }

  /** Whether a tainted task has written to any of these, to a folder above one, or to something in one. */
  async isTainted(names: readonly string[]): Promise<boolean> {
    const select = 'SELECT 1 FROM resources WHERE tainted = 1 AND';
    for (const name of names) {
      const above = [...name.matchAll(/[/\\]|$/g)].map(({ index }) => name.slice(0, index));
      const atOrAbove = await this.#database.query(`${select} name IN (${above.map(() => '?').join()})`, ...above);
      if (atOrAbove.length > 0) return true;
      // "0" is the character after "/".
      const within = await this.#database.query(`${select} name > ? AND name < ? LIMIT 1`, `${name}/`, `${name}0`);
      if (within.length > 0) return true;
    }
    return false;
  }

  /** Drops all that is known of a folder and what was in it, once that is gone. */
  async forget(name: string): Promise<void> {
    await this.#database.execute(
      'DELETE FROM resources WHERE name = ? OR (name > ? AND name < ?)',
      name,
      `${name}/`,
      `${name}0`,
    );
  }

  async #row(name: string): Promise<ResourceRow | undefined> {
    const [row] = await this.#database.query<ResourceRow>('SELECT holder, version FROM resources WHERE name = ?', name);
    return row;
  }
}
