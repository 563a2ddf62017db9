import { z } from 'zod';
import { shareRequest } from '../../runtime/api/threads.js';
import { identifier } from '../../runtime/request.js';
import type { Caller } from '../auth.js';
import { route } from '../route.js';
import { pageOf, paging, time, whole } from '../schemas.js';

const thread = z
  .object({
    id: z.string(),
    user: z.string(),
    title: z.string(),
    agent: z.string(),
    tasks: z.number().int(),
    updatedAt: time,
  })
  .meta({ id: 'Thread' });

const sharedThread = z
  .object({ id: z.string(), title: z.string(), creator: z.string(), members: z.array(z.string()), createdAt: time })
  .meta({ id: 'SharedThread' });

/** A backend may name its end users with or without its own prefix, and can name nobody else. */
function memberName({ namespace }: Caller, name: string): string {
  return name.startsWith(namespace) ? name : namespace + name;
}

/** Conversations. The tasks on one are listed by `GET /v1/tasks?thread=`. */
export const threadRoutes = [
  route({
    method: 'get',
    path: '/v1/threads',
    operation: 'listThreads',
    summary: 'List the threads that have a task, most recently used first',
    query: paging.extend({ user: identifier.optional().describe("For an admin, who otherwise sees every user's.") }),
    response: pageOf(thread),
    handle: ({ reach, caller, query }) => reach.threads.list({ ...query, user: caller.actor.user ?? query.user }),
  }),
  route({
    method: 'post',
    path: '/v1/shared-threads',
    operation: 'shareThread',
    summary: 'Open a thread for several members, who give its id as the `thread` of their tasks',
    body: shareRequest.meta({ example: { title: 'Launch plan', members: ['lin'] } }),
    response: sharedThread,
    status: 201,
    handle: ({ reach, caller, body: { title, members } }) =>
      reach.threads.share({ title, members: members.map((name) => memberName(caller, name)) }, { user: caller.user }),
  }),
  route({
    method: 'get',
    path: '/v1/shared-threads',
    operation: 'listSharedThreads',
    summary: 'List the shared threads that the caller is in',
    response: pageOf(sharedThread),
    handle: async ({ reach, caller }) => whole(await reach.threads.shared(caller.actor)),
  }),
  route({
    method: 'get',
    path: '/v1/shared-threads/{id}',
    operation: 'getSharedThread',
    summary: 'Get a shared thread with its members',
    response: sharedThread,
    handle: ({ reach, caller, params }) => reach.threads.get(params.id, caller.actor),
  }),
  route({
    method: 'put',
    path: '/v1/shared-threads/{id}/members/{user}',
    operation: 'addMember',
    summary: 'Add a member, who can then read all of the thread. Only its creator may',
    response: sharedThread,
    handle: ({ reach, caller, params }) => reach.threads.add(params.id, memberName(caller, params.user), caller.actor),
  }),
  route({
    method: 'delete',
    path: '/v1/shared-threads/{id}/members/{user}',
    operation: 'removeMember',
    summary: 'Leave a shared thread or, as its creator, remove a member',
    handle: ({ reach, caller, params }) =>
      reach.threads.remove(params.id, memberName(caller, params.user), caller.actor),
  }),
];
