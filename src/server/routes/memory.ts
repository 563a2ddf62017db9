import { z } from 'zod';
import { ReachError } from '../../index.js';
import { identifier } from '../../runtime/request.js';
import { route } from '../route.js';
import { pageOf, paging, time, whole } from '../schemas.js';
import type { Asking } from '../tasks.js';

const kind = z.enum(['note', 'fact', 'summary', 'conclusion']);

const memory = z.object({
  id: z.string(),
  kind: z.enum([...kind.options, 'passage']),
  text: z.string(),
  at: time,
  source: z.string(),
  tainted: z.boolean().describe("It may hold an outsider's words."),
  agent: z.string().optional(),
  thread: z.string().optional(),
  supersededBy: z.string().optional(),
});

const place = z.object({
  thread: identifier.optional().describe('A shared thread has a memory of its own.'),
  agent: identifier.optional(),
});

const searching = z.object({
  query: z.string().min(1).max(1000),
  limit: paging.shape.limit.describe('10 unless stated.'),
});

const collection = z.object({
  name: z.string(),
  domain: z.string().nullable(),
  documents: z.array(z.object({ source: z.string() })),
});

async function whose({ reach, caller }: Asking, thread: string | undefined): Promise<string> {
  return (await reach.threads.ownerOf(thread, caller.actor)) ?? caller.user;
}

function noMemory(id: string): ReachError {
  return new ReachError({ code: 'memory_not_found', message: `There is no memory ${id}.`, hint: 'List the memories.' });
}

/** What agents know. An admin reaches a user's memories by acting for that user. */
export const memoryRoutes = [
  route({
    method: 'get',
    path: '/v1/memories',
    operation: 'listMemories',
    summary: "List the caller's memories, oldest first",
    query: place.extend({ kind: kind.optional(), limit: paging.shape.limit, after: identifier.optional() }),
    response: pageOf(memory),
    handle: async (call) =>
      call.reach.memory.list({ limit: 50, ...call.query, user: await whose(call, call.query.thread) }),
  }),
  route({
    method: 'get',
    path: '/v1/memory-search',
    operation: 'searchMemories',
    summary: "Search the caller's memories, best first",
    query: place.extend(searching.shape),
    response: pageOf(memory.extend({ score: z.number() })),
    handle: async (call) =>
      whole(await call.reach.memory.search({ ...call.query, user: await whose(call, call.query.thread) })),
  }),
  route({
    method: 'post',
    path: '/v1/memories',
    operation: 'addMemory',
    summary: 'Remember a text as it is given',
    body: place
      .extend({ text: z.string() })
      .strict()
      .meta({ example: { text: 'I live in Hangzhou.' } }),
    response: z.object({ id: z.string() }),
    status: 201,
    handle: async (call) => call.reach.memory.add({ ...call.body, user: await whose(call, call.body.thread) }),
  }),
  route({
    method: 'delete',
    path: '/v1/memories/{id}',
    operation: 'forgetMemory',
    summary: 'Forget a memory',
    query: place.pick({ thread: true }),
    handle: async (call) => {
      const { id } = call.params;
      const { forgotten } = await call.reach.memory.forget({ id, user: await whose(call, call.query.thread) });
      if (forgotten === 0) throw noMemory(id);
    },
  }),
  route({
    method: 'post',
    path: '/v1/memories/{id}/confirm',
    operation: 'confirmMemory',
    summary: 'Vouch for a tainted memory, so that recalling it no longer taints a task',
    query: place.pick({ thread: true }),
    handle: async (call) => {
      const { id } = call.params;
      const { confirmed } = await call.reach.memory.confirm({ id, user: await whose(call, call.query.thread) });
      if (confirmed === 0) throw noMemory(id);
    },
  }),
  route({
    method: 'get',
    path: '/v1/knowledge',
    operation: 'listKnowledge',
    summary: 'List the collections of documents',
    access: 'admin',
    response: pageOf(collection),
    handle: async ({ reach }) => whole(await reach.knowledge.list()),
  }),
  route({
    method: 'delete',
    path: '/v1/knowledge/{name}',
    operation: 'removeKnowledge',
    summary: 'Remove a collection, or one source from it',
    access: 'admin',
    query: z.object({ source: z.string().min(1).optional() }),
    handle: async ({ reach, params, query }) => {
      await reach.knowledge.remove({ collection: params.name, source: query.source });
    },
  }),
  route({
    method: 'get',
    path: '/v1/knowledge-search',
    operation: 'searchKnowledge',
    summary: 'Search the collections, whatever their data domains',
    access: 'admin',
    query: searching.extend({ collection: identifier.optional() }),
    response: pageOf(z.object({ text: z.string(), source: z.string(), score: z.number() })),
    handle: async ({ reach, query: { collection, ...request } }) =>
      whole(await reach.knowledge.search({ ...request, collections: collection ? [collection] : undefined })),
  }),
];
