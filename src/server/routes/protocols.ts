import { hash } from 'node:crypto';
import { agentCard } from '../a2a/card.js';
import { readJson } from '../input.js';
import { route } from '../route.js';
import { jsonObject } from '../schemas.js';
import { baseUrl } from '../site.js';

const CARD = '/.well-known/agent-card.json';

/** MCP and A2A. Their SDKs load with the first request. */
export const protocolRoutes = [
  route({
    method: 'post',
    path: '/mcp',
    operation: 'mcp',
    summary: 'The Model Context Protocol, over Streamable HTTP',
    rawBody: { jsonrpc: '2.0', id: 1, method: 'tools/list' },
    response: jsonObject,
    produces: 'text/event-stream',
    handle: async (call) => {
      const body = await readJson(call.context, call.config.maxBodyBytes);
      const { serveMcp } = await import('../mcp/server.js');
      return serveMcp(call, call.context.req.raw, body);
    },
  }),
  route({
    method: 'post',
    path: '/a2a',
    operation: 'a2a',
    summary: 'The Agent2Agent protocol 1.0, over JSON-RPC',
    rawBody: { jsonrpc: '2.0', id: 1, method: 'ListTasks', params: {} },
    response: jsonObject,
    produces: 'text/event-stream',
    handle: async (call) => (await import('../a2a/endpoint.js')).serveA2a(call),
  }),
  route({
    method: 'get',
    path: CARD,
    operation: 'getAgentCard',
    summary: 'The A2A agent card',
    access: 'public',
    response: jsonObject,
    handle: async ({ reach, config, context }) => {
      const card = agentCard(reach, baseUrl(config, context, CARD));
      context.header('cache-control', 'max-age=300');
      context.header('etag', `"${hash('sha256', JSON.stringify(card)).slice(0, 16)}"`);
      return card;
    },
  }),
];
