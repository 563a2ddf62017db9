import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { parse } from '../../config/parse.js';
import { digest } from '../../journal/chain.js';
import type { Key } from '../../store/keys.js';
import type { Store } from '../../store/store.js';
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

/** `reach.keys`. A secret is 256 random bits, so a plain hash is enough to keep it at rest. */
export class Keys {
  readonly #store: Store;

  /** @internal */
  constructor(store: Store) {
    this.#store = store;
  }

  /** Makes a key. Its `secret` is given this once. */
  async create(request: z.input<typeof keyRequest>): Promise<Key & { secret: string }> {
    const { user, roles, domains, backend, name = '' } = parse(keyRequest, request, 'the key', 'invalid_request');
    const id = randomBytes(6).toString('hex');
    const secret = `reach_${id}_${randomBytes(32).toString('base64url')}`;
    const key = { id, name, user, roles, domains, backend, createdAt: Date.now() };
    await this.#store.keys.add(key, digest(secret));
    return { ...key, secret };
  }

  /** Every key, revoked ones too, oldest first. */
  list(): Promise<Key[]> {
    return this.#store.keys.list();
  }

  /**
   * Stops a key from working, at once and on every server that shares the store.
   * The webhooks that were made with it are deleted and its schedules paused, so that a leaked key leaves nothing behind.
   */
  async revoke(id: string): Promise<void> {
    if ((await this.#store.keys.revoke(id)) > 0) return;
    throw new ReachError({ code: 'key_not_found', message: `There is no key ${id}.`, hint: 'See `reach keys list`.' });
  }

  /** The key with this secret, unless there is none or it is revoked. */
  async verify(secret: string): Promise<Key | undefined> {
    return this.#store.keys.find(digest(secret));
  }
}
