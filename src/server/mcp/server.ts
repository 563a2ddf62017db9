import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from '@modelcontextprotocol/server';
import { type Json, ReachError } from '../../index.js';
import { checked } from '../input.js';
import { publicFailure } from '../problem.js';
import { VERSION } from '../service.js';
import { type Asking, submit, visibleTask } from '../tasks.js';
import { afterForm, errorOf, follow, type McpCall, type Outcome, resultOf } from './agent-call.js';
import { agentInput, followInput, listingsOf, type Offer, offersOf } from './offers.js';

/** An MCP server for one caller. It is the low-level one, because it is the gate that validates a tool's arguments. */
export function mcpServer(asking: Asking): Server {
  const server = new Server({ name: 'agent-reach', version: VERSION }, { capabilities: { tools: {} } });

  server.setRequestHandler('tools/list', async () => ({ tools: await listingsOf(asking.reach) }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq: request }) => {
    const offer = offersOf(asking.reach).get(params.name);
    if (!offer) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${params.name}".`);
    // Newer clients state what they can do with each request, and older ones when they connect.
    const stated = (request.envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
    const canAsk = (stated ?? server.getClientCapabilities())?.elicitation !== undefined;
    try {
      return await callOffer({ ...asking, request, canAsk }, offer, (params.arguments ?? {}) as Json);
    } catch (error) {
      if (!(error instanceof ReachError)) asking.log?.error({ err: error }, 'failed');
      return errorOf(publicFailure(error));
    }
  });
  return server;
}

/** Answers one request of Streamable HTTP. Nothing is kept between requests, so any server may take the next. */
export function serveMcp(asking: Asking, request: Request, parsedBody: unknown): Promise<Response> {
  return createMcpHandler(() => mcpServer(asking)).fetch(request, { parsedBody });
}

async function callOffer(call: McpCall, { kind, target }: Offer, args: Json): Promise<Outcome> {
  const { reach, caller, request } = call;
  if (kind === 'tool') {
    const result = await reach.tools.call(target, args, { ...caller.actor, user: caller.user });
    return result.status === 'ok' ? resultOf(result.data) : errorOf(result.error);
  }

  const asked = request.requestState();
  if (typeof asked === 'string') return afterForm(call, asked);
  if (kind === 'agent') {
    const traceparent = request._meta?.traceparent?.toString();
    const task = await submit(call, { ...checked(agentInput, args, 'the arguments'), agent: target, traceparent });
    return follow(call, task);
  }
  const { task, answer } = checked(followInput, args, 'the arguments');
  const handle = await visibleTask(call, task);
  if (answer !== undefined) await handle.answer(answer, caller.actor);
  return follow(call, handle);
}
