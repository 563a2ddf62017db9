import { z } from 'zod';
import { keyRequest } from '../../runtime/api/keys.js';
import { route } from '../route.js';
import { pageOf, time, whole } from '../schemas.js';

const key = z.object({
  id: z.string(),
  name: z.string(),
  user: z.string(),
  roles: z.array(z.string()),
  domains: z.array(z.string()),
  backend: z.boolean(),
  createdAt: time,
  revokedAt: time.optional(),
});

/** Who may call. */
export const keyRoutes = [
  route({
    method: 'get',
    path: '/v1/me',
    operation: 'getCaller',
    summary: 'Say who the caller is',
    response: z.object({
      user: z.string(),
      roles: z.array(z.string()),
      domains: z.array(z.string()),
      admin: z.boolean(),
    }),
    handle: async ({ caller: { user, roles, domains, admin } }) => ({ user, roles, domains, admin }),
  }),
  route({
    method: 'get',
    path: '/v1/keys',
    operation: 'listKeys',
    summary: 'List the keys, without their secrets',
    access: 'admin',
    response: pageOf(key),
    handle: async ({ reach }) => whole(await reach.keys.list()),
  }),
  route({
    method: 'post',
    path: '/v1/keys',
    operation: 'createKey',
    summary: 'Make a key. Its secret is given this once',
    access: 'admin',
    body: keyRequest.meta({ example: { user: 'lin', name: 'laptop' } }),
    response: key.extend({ secret: z.string() }),
    status: 201,
    handle: ({ reach, body }) => reach.keys.create(body),
  }),
  route({
    method: 'delete',
    path: '/v1/keys/{id}',
    operation: 'revokeKey',
    summary: 'Revoke a key',
    access: 'admin',
    handle: ({ reach, params }) => reach.keys.revoke(params.id),
  }),
];
