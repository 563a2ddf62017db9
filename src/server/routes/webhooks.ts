import { z } from 'zod';
import { webhookConfig } from '../../config/webhook.js';
import { route } from '../route.js';
import { pageOf, time, whole } from '../schemas.js';

const webhook = z.object({
  id: z.string(),
  user: z.string(),
  source: z.enum(['config', 'api']),
  url: z.string(),
  events: z.array(z.string()),
  createdAt: time,
});

const delivery = z.object({
  taskId: z.string(),
  seq: z.number().int(),
  attempts: z.number().int(),
  dueAt: time.nullable().describe('When it is tried next. Null once it has been given up.'),
  error: z.string().nullable(),
});

/** Places that are told of tasks' events. */
export const webhookRoutes = [
  route({
    method: 'post',
    path: '/v1/webhooks',
    operation: 'createWebhook',
    summary: "Have events of the caller's tasks posted to a URL. The signing secret is given this once",
    body: webhookConfig.meta({ example: { url: 'https://app.example/hooks/reach', events: ['task.finished'] } }),
    response: webhook.extend({ secret: z.string() }),
    status: 201,
    handle: ({ reach, caller, body }) => reach.webhooks.create(body, caller.actor),
  }),
  route({
    method: 'get',
    path: '/v1/webhooks',
    operation: 'listWebhooks',
    summary: 'List webhooks',
    response: pageOf(webhook),
    handle: async ({ reach, caller }) => whole(await reach.webhooks.list(caller.actor)),
  }),
  route({
    method: 'get',
    path: '/v1/webhooks/{id}/deliveries',
    operation: 'listUndelivered',
    summary: 'List the events that have not got through, with the reason',
    response: pageOf(delivery),
    handle: async ({ reach, caller, params }) => whole(await reach.webhooks.undelivered(params.id, caller.actor)),
  }),
  route({
    method: 'delete',
    path: '/v1/webhooks/{id}',
    operation: 'deleteWebhook',
    summary: 'Delete a webhook, with whatever it has yet to be sent',
    handle: ({ reach, caller, params }) => reach.webhooks.delete(params.id, caller.actor),
  }),
];
