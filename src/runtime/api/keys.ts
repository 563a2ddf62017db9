import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { parse } from '../../config/parse.js';
import { digest } from '../../journal/chain.js';
import type { Database } from '../../store/database.js';
import { identifier } from '../request.js';

/** What `keys.create` takes. */
export const keyRequest = z.strictObject({
  /** A slash parts a backend from its end users and a colon marks a shared thread, so no key can pose as either. */
  user: identifier.max(100).regex(/^[^/:]+$/, 'Expected a name without "/" or ":"'),
  /** `admin` sees every user's things and manages keys. */
  roles: z.array(identifier).max(100).default([]),
  domains: z.array(identifier).max(1000).default([]),
  /** Lets the key act for end users of its own. */
  backend: z.boolean().default(false),
  /** A reminder of what the key is for. */
  name: identifier.optional(),
});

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

interface KeyRow {
  id: string;
  name: string;
  owner: string;
  roles: string;
  domains: string;
  backend: number;
  created_at: number;
  revoked_at: number | null;
}

const SELECT = 'SELECT id, name, owner, roles, domains, backend, created_at, revoked_at FROM api_keys';

/** `reach.keys`. A secret is 256 random bits, so a plain hash is enough to keep it at rest. */
export class Keys {
  readonly #sql: Database;

  /** @internal */
  constructor(sql: Database) {
    this.#sql = sql;
  }

  /** Makes a key. Its `secret` is given this once. */
  async create(request: z.input<typeof keyRequest>): Promise<Key & { secret: string }> {
    const { user, roles, domains, backend, name = '' } = parse(keyRequest, request, 'the key', 'invalid_request');
    const id = randomBytes(6).toString('hex');
    const secret = `reach_${id}_${randomBytes(32).toString('base64url')}`;
    const createdAt = Date.now();
    await this.#sql.execute(
      'INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)',
      ...[id, digest(secret), name, user, JSON.stringify(roles), JSON.stringify(domains), Number(backend), createdAt],
    );
    return { id, name, user, roles, domains, backend, createdAt, secret };
  }

  /** Every key, revoked ones too, oldest first. */
  async list(): Promise<Key[]> {
    return (await this.#sql.query<KeyRow>(`${SELECT} ORDER BY created_at, id`)).map(keyOf);
  }

  /**
   * Stops a key from working, at once and on every server that shares the store.
   * The webhooks that were made with it are deleted and its schedules paused, so that a leaked key leaves nothing behind.
   */
  async revoke(id: string): Promise<void> {
    const found = await this.#sql.transaction(async (sql) => {
      await sql.execute('DELETE FROM deliveries WHERE webhook IN (SELECT id FROM webhooks WHERE key_id = ?)', id);
      await sql.execute('DELETE FROM webhooks WHERE key_id = ?', id);
      await sql.execute('UPDATE schedules SET timetable = NULL, next_at = NULL WHERE key_id = ?', id);
      return sql.execute('UPDATE api_keys SET revoked_at = COALESCE(revoked_at, ?) WHERE id = ?', Date.now(), id);
    });
    if (found) return;
    throw new ReachError({ code: 'key_not_found', message: `There is no key ${id}.`, hint: 'See `reach keys list`.' });
  }

  /** The key with this secret, unless there is none or it is revoked. */
  async verify(secret: string): Promise<Key | undefined> {
    const [row] = await this.#sql.query<KeyRow>(`${SELECT} WHERE hash = ? AND revoked_at IS NULL`, digest(secret));
    return row && keyOf(row);
  }
}

function keyOf({ id, name, owner, roles, domains, backend, created_at, revoked_at }: KeyRow): Key {
  const key = {
    id,
    name,
    user: owner,
    roles: JSON.parse(roles),
    domains: JSON.parse(domains),
    backend: backend === 1,
    createdAt: created_at,
  };
  return revoked_at === null ? key : { ...key, revokedAt: revoked_at };
}
