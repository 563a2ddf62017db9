import { z } from 'zod';
import type { Task, TaskHandle } from '../../index.js';
import { identifier, messageText } from '../../runtime/request.js';
import { headerText } from '../input.js';
import { route } from '../route.js';
import { json, pageOf, paging, task, taskStatus } from '../schemas.js';
import { type Asking, settled, submit } from '../tasks.js';

const waiting = z.object({
  wait: z.enum(['true', 'false']).optional().describe('Answer only once the task has ended or waits for a person.'),
});

const taskRequest = z
  .strictObject({
    input: messageText,
    agent: z.string().optional().describe('Optional when there is only one.'),
    thread: identifier.optional().describe('Tasks on one thread see each other and run in order.'),
    images: z.array(z.string()).optional().describe('Each an http(s) URL or a base64 data: URL.'),
    context: json.optional().describe('Given to tools, and never to the model.'),
    wait: z.boolean().optional().describe('The same as the `wait` in the query.'),
  })
  .meta({ id: 'TaskRequest', example: { input: 'Summarise notes.txt' } });

const answer = z
  .strictObject({ text: messageText, question: identifier.optional().describe('Which, if the task has several.') })
  .meta({ example: { text: 'The second one.' } });

function current(call: Asking & { query: z.output<typeof waiting> }, handle: TaskHandle): Promise<Task> {
  return call.query.wait === 'true' ? settled(call, handle) : handle.get();
}

/** A task's life. */
export const taskRoutes = [
  route({
    method: 'post',
    path: '/v1/tasks',
    operation: 'submitTask',
    summary: 'Start a task. It is on disk before the 202; with `wait`, the answer is a 200 and comes later',
    headers: { 'Idempotency-Key': "A repeat with the same key gives the first request's task." },
    query: waiting,
    body: taskRequest,
    response: task,
    status: 202,
    handle: async (call) => {
      const { context, query } = call;
      const { wait = query.wait === 'true', ...request } = call.body;
      const handle = await submit(call, { ...request, idempotencyKey: headerText(context, 'Idempotency-Key') });
      context.set('taskId', handle.id);
      if (wait) context.status(200);
      return wait ? settled(call, handle) : handle.get();
    },
  }),
  route({
    method: 'get',
    path: '/v1/tasks',
    operation: 'listTasks',
    summary: 'List tasks, newest first',
    query: paging.extend({
      agent: identifier.optional(),
      thread: identifier.optional(),
      status: taskStatus.optional(),
      user: identifier.optional().describe("For an admin, who otherwise sees every user's."),
    }),
    response: pageOf(task),
    handle: async ({ reach, caller, query }) => {
      const user = await reach.threads.ownerOf(query.thread, caller.actor);
      return reach.tasks.list({ ...query, user: user ?? query.user });
    },
  }),
  route({
    method: 'get',
    path: '/v1/tasks/{id}',
    operation: 'getTask',
    summary: 'Get a task',
    query: waiting,
    response: task,
    handle: async (call) => {
      const handle = call.reach.task(call.params.id);
      const found = await handle.get(call.caller.actor);
      return call.query.wait === 'true' ? settled(call, handle) : found;
    },
  }),
  route({
    method: 'post',
    path: '/v1/tasks/{id}/cancel',
    operation: 'cancelTask',
    summary: 'Stop a task for good. One that has ended stays as it is',
    response: task,
    handle: async (call) => {
      const handle = call.reach.task(call.params.id);
      await handle.cancel(call.caller.actor);
      return handle.get();
    },
  }),
  route({
    method: 'post',
    path: '/v1/tasks/{id}/answer',
    operation: 'answerTask',
    summary: "Answer a task's question, which resumes it",
    query: waiting,
    body: answer,
    response: task,
    handle: async (call) => {
      const { reach, caller, params, body } = call;
      const handle = reach.task(params.id);
      await handle.answer(body.text, { ...caller.actor, question: body.question });
      return current(call, handle);
    },
  }),
  route({
    method: 'post',
    path: '/v1/tasks/{id}/resume',
    operation: 'resumeTask',
    summary: 'Take up a task that was interrupted at a terminal. Any other stays as it is',
    query: waiting,
    response: task,
    handle: async (call) => {
      const handle = call.reach.task(call.params.id);
      await handle.resume(call.caller.actor);
      return current(call, handle);
    },
  }),
];
