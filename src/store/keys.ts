import type { Database } from './database.js';
import { deleteWebhooks } from './webhooks.js';

/** A key to the server, without its secret. */
export interface Key {
  id: string;
  name: string;
  user: string;
  roles: string[];
  domains: string[];
  backend: boolean;
  createdAt: number;
  revokedAt?: number;
}

type KeyRow = Pick<Key, 'id' | 'name' | 'user' | 'createdAt'> &
  Record<'roles' | 'domains', string> & { backend: number; revokedAt: number | null };

const SELECT = `SELECT id, name, owner AS "user", roles, domains, backend, created_at AS "createdAt",
  revoked_at AS "revokedAt" FROM api_keys`;

/** The server's keys, each under the hash of its secret. */
export class Keys {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async add({ id, name, user, roles, domains, backend, createdAt }: Key, hash: string): Promise<void> {
    const values = [id, hash, name, user, JSON.stringify(roles), JSON.stringify(domains), Number(backend), createdAt];
    await this.#database.execute('INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)', ...values);
  }

  async list(): Promise<Key[]> {
    return (await this.#database.query<KeyRow>(`${SELECT} ORDER BY created_at, id`)).map(keyOf);
  }

  /** The key with a hash, unless it is revoked. */
  async find(hash: string): Promise<Key | undefined> {
    const [row] = await this.#database.query<KeyRow>(`${SELECT} WHERE hash = ? AND revoked_at IS NULL`, hash);
    return row && keyOf(row);
  }

  /** Also deletes its webhooks and pauses its schedules. Gives the number of keys with that id. */
  revoke(id: string): Promise<number> {
    return this.#database.transaction(async (sql) => {
      await deleteWebhooks(sql, 'key_id = ?', id);
      await sql.execute('UPDATE schedules SET timetable = NULL, next_at = NULL WHERE key_id = ?', id);
      return sql.execute('UPDATE api_keys SET revoked_at = COALESCE(revoked_at, ?) WHERE id = ?', Date.now(), id);
    });
  }
}

function keyOf({ revokedAt, ...row }: KeyRow): Key {
  const key = { ...row, roles: JSON.parse(row.roles), domains: JSON.parse(row.domains), backend: row.backend === 1 };
  return revokedAt === null ? key : { ...key, revokedAt };
}
