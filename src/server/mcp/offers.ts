import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Capabilities, Runtime } from '../../index.js';
import { identifier, messageText } from '../../runtime/request.js';
import { chosen, chosenTools } from '../chosen.js';

/** What an MCP client is offered under one name. `target` is the runtime's own name for it. */
export interface Offer {
  kind: 'agent' | 'tool' | 'follow';
  target: string;
}

/** The arguments of an agent. */
export const agentInput = z.object({
  input: messageText.describe('The task, with all that the agent needs to know.'),
  thread: identifier.optional().describe('Calls with the same thread are one conversation.'),
});

/** The arguments of `continue_task`. */
export const followInput = z.object({
  task: identifier.describe('The id of the task.'),
  answer: messageText.optional().describe('The answer to its question, if it asked one.'),
});

const FOLLOW = 'continue_task';
const FOLLOW_DESCRIPTION =
  "Goes on with an agent's task that had stopped for a question or an approval, and returns its answer.";

/** The agents and tools that `server.mcp` chooses, by the names that MCP allows. */
export function offersOf(reach: Runtime): Map<string, Offer> {
  const { agents = reach.agentList().map(({ name }) => name), tools } = reach.serverConfig.mcp;
  const offers = [
    ...agents.map((target): Offer => ({ kind: 'agent', target })),
    ...(agents.length > 0 ? [{ kind: 'follow', target: FOLLOW } as const] : []),
    ...tools.map((target): Offer => ({ kind: 'tool', target })),
  ];
  const byName = new Map<string, Offer>();
  for (const [position, offer] of offers.entries()) {
    let name = /^[\w-]{1,64}$/.test(offer.target) ? offer.target : undefined;
    for (let number = position + 1; !name || byName.has(name); number++) name = `${offer.kind}_${number}`;
    byName.set(name, offer);
  }
  return byName;
}

/** The offers as `tools/list` gives them. Throws if one does not exist. */
export async function listingsOf(reach: Runtime): Promise<Tool[]> {
  const tools = await chosenTools(reach);
  return [...offersOf(reach)].map(([name, { kind, target }]) => {
    if (kind === 'agent') return agentListing(name, chosen(reach.agentList(), target, 'agent'));
    if (kind === 'tool') return toolListing(name, chosen(tools, target, 'tool'));
    return { name, description: FOLLOW_DESCRIPTION, inputSchema: schemaOf(followInput) };
  });
}

function agentListing(name: string, agent: { name: string; description: string }): Tool {
  const description = `Gives a task to the agent "${agent.name}", and returns its answer. ${agent.description}`.trim();
  return { name, title: agent.name, description, inputSchema: schemaOf(agentInput) };
}

function toolListing(name: string, tool: Capabilities['tools'][number]): Tool {
  const annotations = {
    readOnlyHint: tool.effect === 'read',
    destructiveHint: tool.effect !== 'read',
    idempotentHint: tool.idempotent,
  };
  const inputSchema = { ...tool.input, type: 'object' } as Tool['inputSchema'];
  return { name, title: tool.name, description: tool.description, inputSchema, annotations };
}

function schemaOf(schema: z.ZodObject): Tool['inputSchema'] {
  return z.toJSONSchema(schema, { io: 'input' }) as Tool['inputSchema'];
}
