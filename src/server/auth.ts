import { hash, timingSafeEqual } from 'node:crypto';
import type { Context } from 'hono';
import { type Actor, type Key, ReachError, type Runtime } from '../index.js';
import { checkName, headerText } from './input.js';

const SHORTEST_ADMIN_KEY = 8;

/** Who sent a request. */
export interface Caller {
  /** The owner of whatever the request makes. */
  user: string;
  roles: string[];
  domains: string[];
  admin: boolean;
  /** For calls on the runtime: it confines them to the user's own things, unless this is an admin. */
  actor: Actor & { keyId?: string };
  /** What the names of a backend's end users start with. Empty for any other key. */
  namespace: string;
  /** Whether the key still works. A long stream asks now and then. */
  isValid(): Promise<boolean>;
}

type Grant = Pick<Key, 'user' | 'roles' | 'domains' | 'backend'> & { id?: string };

/** Makes the function that tells who sent a request, or throws `unauthorized`. */
export function authenticator(reach: Runtime, adminKey: string | undefined): (context: Context) => Promise<Caller> {
  if (adminKey !== undefined && adminKey.length < SHORTEST_ADMIN_KEY) throw weakAdminKey();
  const adminDigest = adminKey === undefined ? undefined : hash('sha256', adminKey, 'buffer');

  async function grantOf(secret: string): Promise<Grant | undefined> {
    const isAdmin = adminDigest && timingSafeEqual(adminDigest, hash('sha256', secret, 'buffer'));
    return isAdmin ? { user: 'local', roles: ['admin'], domains: [], backend: false } : reach.keys.verify(secret);
  }

  return async (context) => {
    const secret = /^Bearer +(\S+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
    const grant = secret && (await grantOf(secret));
    if (!grant) throw unauthorized(secret !== undefined);
    const own = callerOf(grant, async () => (await grantOf(secret)) !== undefined);
    const endUser = headerText(context, 'Reach-User');
    return endUser === undefined ? own : actingFor(own, endUser);
  };
}

/** The caller that a key stands for. */
export function callerOf(
  { id: keyId, user, roles, domains, backend }: Grant,
  isValid: Caller['isValid'] = async () => true,
): Caller {
  const admin = roles.includes('admin');
  const actor = { [admin ? 'operator' : 'user']: user, roles, domains, keyId };
  return { user, roles, domains, admin, actor, namespace: backend ? `${user}/` : '', isValid };
}

/** A backend acts for an end user of its own, and an admin for anyone. Either way, admin rights stay behind. */
function actingFor(caller: Caller, endUser: string): Caller {
  if (!caller.admin && caller.namespace === '') {
    throw forbidden('This key may not act for another user.', 'Leave out Reach-User, or use a backend key.');
  }
  const user = checkName(caller.namespace + endUser, 'the user');
  const roles = caller.roles.filter((role) => role !== 'admin');
  return { ...caller, user, roles, admin: false, actor: { ...caller.actor, user, roles } };
}

/** The error for a valid key that may not do what it asks. */
export function forbidden(message: string, hint: string): ReachError {
  return new ReachError({ code: 'forbidden', message, hint });
}

/** The error for a request with no key, or with one that does not work. */
export function unauthorized(hadKey: boolean): ReachError {
  return new ReachError({
    code: 'unauthorized',
    message: hadKey ? 'The key is unknown or has been revoked.' : 'The request has no key.',
    hint: 'Send "Authorization: Bearer KEY". `reach keys create` makes one.',
  });
}

function weakAdminKey(): ReachError {
  return new ReachError({
    code: 'invalid_config',
    message: `The admin key (REACH_API_KEY) is shorter than ${SHORTEST_ADMIN_KEY} characters.`,
    hint: 'Use a long random one, such as `openssl rand -hex 32` prints, or unset it and use `reach keys`.',
  });
}
