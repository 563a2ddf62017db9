import { z } from 'zod';
import { identifier } from '../../runtime/request.js';
import { route } from '../route.js';
import { failure, json, pageOf, paging, time } from '../schemas.js';

const decision = z.enum(['allowed', 'approved', 'denied', 'invalid', 'undecided']);
const call = z.object({ tool: z.string(), args: json });

const entry = call.extend({
  taskId: z.string(),
  at: time,
  user: z.string(),
  agent: z.string(),
  intent: z.string(),
  decision,
  rule: z.string().optional(),
  asked: z.string().optional(),
  answeredBy: z.string().optional(),
  status: z.string().optional(),
  result: z.string().optional(),
  error: failure.optional(),
  durationMs: z.number().optional(),
  tokens: z.number().optional(),
  alerts: z.array(z.string()).optional(),
});

const verification = z.object({
  ok: z.boolean(),
  faults: z.array(z.object({ code: z.string(), message: z.string() })),
  tasks: z.number(),
  events: z.number(),
  checkpoints: z.number(),
  erased: z.number(),
  unsigned: z.array(z.string()),
});

/** What was done, proof of it, and undoing it. */
export const auditRoutes = [
  route({
    method: 'get',
    path: '/v1/audit',
    operation: 'listAudit',
    summary: 'List the calls and refusals of `limit` tasks, newest first',
    query: paging.extend({
      task: identifier.optional(),
      agent: identifier.optional(),
      decision: decision.optional(),
      user: identifier.optional().describe("For an admin, who otherwise sees every user's."),
    }),
    response: pageOf(entry),
    handle: ({ reach, caller, query }) => reach.audit.list({ ...query, user: caller.actor.user ?? query.user }),
  }),
  route({
    method: 'post',
    path: '/v1/audit/verify',
    operation: 'verifyAudit',
    summary: 'Check that the whole record is as it was written',
    access: 'admin',
    response: verification,
    handle: ({ reach }) => reach.audit.verify(),
  }),
  route({
    method: 'post',
    path: '/v1/tasks/{id}/rollback',
    operation: 'rollBackTask',
    summary: 'Undo what an ended task did, and say what still stands',
    response: z.object({ undone: z.array(call), remaining: z.array(call.extend({ reason: z.string() })) }),
    handle: ({ reach, caller, params }) => reach.task(params.id).rollback(caller.actor),
  }),
];
