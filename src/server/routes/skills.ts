import { z } from 'zod';
import type { ToolResult } from '../../index.js';
import { route } from '../route.js';
import { failure, json, pageOf, whole } from '../schemas.js';

const source = z.object({
  name: z.string(),
  tools: z.array(z.string()),
  warnings: z.array(z.string()),
  failure: failure.optional(),
});

const skill = source.extend({
  description: z.string(),
  status: z.enum(['ready', 'failed']),
  folder: z.string(),
  version: z.string().optional(),
});

const testResult = z.object({ tool: z.string(), name: z.string(), live: z.boolean(), failure: failure.optional() });

const toolResult: z.ZodType<ToolResult> = z.discriminatedUnion('status', [
  z.object({ status: z.literal('ok'), data: json, durationMs: z.number() }),
  z.object({
    status: z.enum(['not_found', 'retryable', 'fatal', 'needs_input', 'denied']),
    error: failure,
    durationMs: z.number(),
  }),
]);

/** Where tools come from, and trying them. All are an admin's: they name folders, and reach past any agent's tools. */
export const skillRoutes = [
  route({
    method: 'get',
    path: '/v1/skills',
    operation: 'listSkills',
    summary: 'List the skills as they are on disk now',
    access: 'admin',
    response: pageOf(skill),
    handle: async ({ reach }) => whole(await reach.skills.list()),
  }),
  route({
    method: 'post',
    path: '/v1/skill-tests',
    operation: 'testSkills',
    summary: 'Run the cases of one skill or of all. Live cases run too, and have their real effects',
    access: 'admin',
    body: z.strictObject({ name: z.string().optional() }).meta({ example: {} }),
    response: pageOf(skill.extend({ results: z.array(testResult) })),
    handle: async ({ reach, body }) => whole(await reach.skills.test(body.name)),
  }),
  route({
    method: 'get',
    path: '/v1/mcp-servers',
    operation: 'listMcpServers',
    summary: 'Start the MCP servers, and say how each is',
    access: 'admin',
    response: pageOf(
      source.extend({ status: z.enum(['ready', 'starting', 'failed']), protocol: z.string().optional() }),
    ),
    handle: async ({ reach }) => whole(await reach.tools.servers()),
  }),
  route({
    method: 'post',
    path: '/v1/tool-calls',
    operation: 'callTool',
    summary: 'Call a tool through the gate, on the record. A call that would have to ask is `denied`',
    access: 'admin',
    body: z
      .strictObject({ name: z.string().min(1).max(256), args: json.optional() })
      .meta({ example: { name: 'list_files', args: {} } }),
    response: toolResult,
    handle: ({ reach, caller: { user, roles, domains }, body }) =>
      reach.tools.call(body.name, body.args, { user, roles, domains }),
  }),
];
