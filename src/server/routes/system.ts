import { z } from 'zod';
import type { Capabilities } from '../../index.js';
import { route } from '../route.js';
import { jsonObject } from '../schemas.js';
import { VERSION } from '../service.js';
import { baseUrl } from '../site.js';

const agent = z.object({
  name: z.string(),
  description: z.string(),
  tools: z.array(z.string()),
  output: jsonObject.optional().describe('The JSON Schema of its output, unless that is text.'),
  limits: z.record(z.string(), z.number().optional()),
});

const tool = z.object({
  name: z.string(),
  description: z.string(),
  input: jsonObject.describe('The JSON Schema of its arguments.'),
  effect: z.enum(['read', 'write', 'external', 'dangerous']),
  idempotent: z.boolean(),
  timeoutMs: z.number().optional(),
  rateLimit: z.object({ calls: z.number(), seconds: z.number() }).optional(),
});

const capabilities: z.ZodType<Capabilities> = z
  .object({ agents: z.array(agent), tools: z.array(tool) })
  .meta({ id: 'Capabilities' });

/** What the server offers, and how it is doing. */
export const systemRoutes = [
  route({
    method: 'get',
    path: '/v1/capabilities',
    operation: 'getCapabilities',
    summary: 'Describe the agents and tools, with their schemas and constraints',
    response: capabilities,
    handle: ({ reach }) => reach.capabilities(),
  }),
  route({
    method: 'get',
    path: '/healthz',
    operation: 'getHealth',
    summary: 'Say whether the server can take tasks: 503 while it drains or its store fails',
    access: 'public',
    response: z.object({ status: z.enum(['ok', 'unavailable']), version: z.string() }),
    handle: async ({ reach, closing, context }) => {
      const healthy = !closing.aborted && (await reach.activity.backlog().catch(() => false));
      if (!healthy) context.status(503);
      return { status: healthy ? ('ok' as const) : ('unavailable' as const), version: VERSION };
    },
  }),
  route({
    method: 'get',
    path: '/metrics',
    operation: 'getMetrics',
    summary: 'Prometheus metrics. They name agents, models and tools, and never a user',
    produces: 'text/plain',
    handle: async ({ metrics }) =>
      new Response(await metrics.metrics(), { headers: { 'content-type': metrics.contentType } }),
  }),
  route({
    method: 'get',
    path: '/openapi.json',
    operation: 'getOpenApi',
    summary: 'This document',
    access: 'public',
    produces: 'application/json',
    handle: async ({ config, context }): Promise<Response> => {
      const { openApiDocument } = await import('../openapi.js');
      return Response.json(openApiDocument(baseUrl(config, context, '/openapi.json')));
    },
  }),
];
