import { z } from 'zod';
import { ReachError, type Span, type TaskHandle } from '../../index.js';
import { invalid } from '../input.js';
import { route } from '../route.js';
import { failure, json, task, time } from '../schemas.js';

/** An object whose shape the library's docs give. The client still has its type. */
function objectFrom<Method extends 'export' | 'replay' | 'request'>(): z.ZodType<
  Awaited<ReturnType<TaskHandle[Method]>>
> {
  return z.looseObject({}) as never;
}

/** A trace, or a part of one. */
export const span: z.ZodType<Span> = z
  .object({
    kind: z.enum(['agent', 'model', 'tool', 'node', 'approval', 'question']),
    name: z.string(),
    path: z.string(),
    startedAt: time,
    endedAt: time.optional(),
    input: json.optional(),
    output: json.optional(),
    failure: failure.optional(),
    usage: z.object({ inputTokens: z.number(), outputTokens: z.number(), cost: z.number().optional() }),
    children: z.array(z.lazy(() => span)),
  })
  .meta({ id: 'Span' });

const fork = z
  .strictObject({
    at: z.string().optional().describe('The path of the first step to take afresh, such as `turn/3`.'),
    model: z.string().optional(),
    instructions: z.string().optional(),
    temperature: z.number().optional(),
  })
  .meta({ example: { at: 'turn/1' } });

/** Seeing why a task did what it did. */
export const traceRoutes = [
  route({
    method: 'get',
    path: '/v1/tasks/{id}/trace',
    operation: 'getTrace',
    summary: 'Get a task as a tree of agents, model calls and tools',
    response: span,
    handle: ({ reach, caller, params }) => reach.task(params.id).trace(caller.actor),
  }),
  route({
    method: 'get',
    path: '/v1/tasks/{id}/request',
    operation: 'getModelRequest',
    summary: 'Get what the model was sent in one call',
    query: z.object({ path: z.string().min(1).meta({ example: 'turn/1/model' }) }),
    response: objectFrom<'request'>(),
    handle: ({ reach, caller, params, query }) => reach.task(params.id).request(query.path, caller.actor),
  }),
  route({
    method: 'get',
    path: '/v1/tasks/{id}/export',
    operation: 'exportTask',
    summary: 'Get a task with all that it takes to replay it elsewhere',
    response: objectFrom<'export'>(),
    handle: ({ reach, caller, params }) => reach.task(params.id).export(caller.actor),
  }),
  route({
    method: 'post',
    path: '/v1/tasks/{id}/replay',
    operation: 'replayTask',
    summary: "Run a task again from its record, with no model or tool, and say where today's config first differs",
    response: objectFrom<'replay'>(),
    handle: ({ reach, caller, params }) => reach.task(params.id).replay(caller.actor),
  }),
  route({
    method: 'post',
    path: '/v1/tasks/{id}/fork',
    operation: 'forkTask',
    summary: "Start a task from another's steps up to a point",
    // A fork has the original's roles, and may choose its own model and instructions.
    access: 'admin',
    body: fork,
    response: task,
    status: 201,
    handle: async ({ reach, params, body }) => {
      try {
        return await (await reach.task(params.id).fork(body)).get();
      } catch (error) {
        // Anywhere else, a model that cannot be used is the fault of the server's config.
        const isOfModel = error instanceof ReachError && /^(model|provider)_/.test(error.code);
        throw isOfModel && body.model !== undefined ? invalid(error.message, error.hint) : error;
      }
    },
  }),
];
