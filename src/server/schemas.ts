import { z } from 'zod';
import type { Json, JsonObject, Task } from '../index.js';

/** Any JSON. It was parsed as that, so there is nothing to check. */
export const json = z.unknown() as z.ZodType<Json, Json>;

/** Any JSON object. */
export const jsonObject = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject, JsonObject>;

/** A moment. */
export const time = z.number().int().describe('Milliseconds since 1970.');

/** The query of a list that comes in pages. */
export const paging = z.object({
  limit: z.coerce.number<number>().int().min(1).max(1000).optional().describe('50 unless stated.'),
  after: z
    .string()
    .regex(/^\d{1,15}$/, 'Expected the `next` of an earlier page')
    .optional()
    .describe('The `next` of the page before.'),
});

/** A list. `next` is null on its last page. */
export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<{ items: Item[]; next: string | null }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

/** A list that has only one page. */
export function whole<Item>(items: Item[]): { items: Item[]; next: null } {
  return { items, next: null };
}

/** What went wrong. */
export const failure = z.object({ code: z.string(), message: z.string(), hint: z.string() }).meta({ id: 'Failure' });

/** The body of every error response. */
export const problemDetails = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.number().int(),
    detail: z.string(),
    code: z.string(),
    hint: z.string(),
  })
  .meta({ id: 'Problem' });

/** A call that waits for a yes. */
export const approval = z
  .object({
    kind: z.literal('approval'),
    id: z.string(),
    taskId: z.string(),
    tool: z.string(),
    args: json,
    reason: z.string(),
    outcomeUnknown: z.literal(true).optional(),
    diff: z.string().optional().describe('The change to a file, as a unified diff.'),
    dangerous: z.literal(true).optional().describe('Have the person confirm a second time.'),
    approvers: z.array(z.string()).optional().describe('The roles that may answer.'),
    expiresAt: time.optional(),
  })
  .meta({ id: 'Approval' });

const question = z
  .object({ kind: z.literal('question'), id: z.string(), taskId: z.string(), question: z.string() })
  .meta({ id: 'Question' });

/** Where a task is in its life. */
export const taskStatus = z.enum(['queued', 'running', 'waiting', 'completed', 'failed', 'cancelled']);

const usage = z
  .object({
    steps: z.number(),
    toolCalls: z.number(),
    inputTokens: z.number(),
    outputTokens: z.number(),
    cachedTokens: z.number(),
    reasoningTokens: z.number(),
    seconds: z.number(),
    cost: z.number().optional().describe('US dollars. Absent when a price is unknown.'),
  })
  .meta({ id: 'Usage' });

const anyTask = z.object({
  id: z.string(),
  agent: z.string(),
  user: z.string(),
  thread: z.string().optional(),
  speaker: z.string().optional().describe('On a shared thread, the member who sent the message.'),
  input: z.string(),
  output: z.string(),
  createdAt: time,
  usage,
});

/** A task as it stands. */
export const task: z.ZodType<Task> = z
  .discriminatedUnion('status', [
    anyTask.extend({ status: z.enum(['queued', 'running', 'cancelled']) }),
    anyTask.extend({ status: z.literal('waiting'), pending: z.array(z.union([approval, question])) }),
    anyTask.extend({ status: z.literal('completed'), output: json }),
    anyTask.extend({ status: z.literal('failed'), failure }),
  ])
  .meta({ id: 'Task' });
