import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Capabilities, Runtime } from '../../index.js';
import { identifier, messageText } from '../../runtime/request.js';
import { chosen } from '../chosen.js';

/** What an MCP client is offered under one name. `target` is the runtime's own name for it. */
export interface Offer {
  kind: 'agent' | 'tool' | 'follow';
  target: string;
  listing: Tool;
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

/** The agents and tools that `server.mcp` chooses, by the names that MCP allows. Throws if one does not exist. */
export async function offersOf(reach: Runtime): Promise<Map<string, Offer>> {
  const all = await reach.capabilities();
  const { agents = all.agents.map(({ name }) => name), tools } = reach.serverConfig.mcp;
  const offers = [
    ...agents.map((name) => agentOffer(chosen(all.agents, name, 'agent'))),
    ...(agents.length > 0 ? [followOffer()] : []),
    ...tools.map((name) => toolOffer(chosen(all.tools, name, 'tool'))),
  ];
  const byName = new Map<string, Offer>();
  for (const [position, offer] of offers.entries()) {
    const fits = /^[\w-]{1,64}$/.test(offer.target) && !byName.has(offer.target);
    const name = fits ? offer.target : `${offer.kind}_${position + 1}`;
    byName.set(name, { ...offer, listing: { ...offer.listing, name } });
  }
  return byName;
}

function agentOffer({ name, description }: Capabilities['agents'][number]): Offer {
  const told = `Gives a task to the agent "${name}", and returns its answer. ${description}`.trim();
  const listing = { name, title: name, description: told, inputSchema: schemaOf(agentInput) };
  return { kind: 'agent', target: name, listing };
}

function followOffer(): Offer {
  const description =
    "Goes on with an agent's task that had stopped for a question or an approval, and returns its answer.";
  return { kind: 'follow', target: FOLLOW, listing: { name: FOLLOW, description, inputSchema: schemaOf(followInput) } };
}

function toolOffer({ name, description, input, effect, idempotent }: Capabilities['tools'][number]): Offer {
  const annotations = {
    readOnlyHint: effect === 'read',
    destructiveHint: effect !== 'read',
    idempotentHint: idempotent,
  };
  const inputSchema = { ...input, type: 'object' } as Tool['inputSchema'];
  return { kind: 'tool', target: name, listing: { name, title: name, description, inputSchema, annotations } };
}

function schemaOf(schema: z.ZodObject): Tool['inputSchema'] {
  return z.toJSONSchema(schema, { io: 'input' }) as Tool['inputSchema'];
}
