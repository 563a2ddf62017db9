import { z } from 'zod';
import { isJsonObject, type Json } from '../base/json.js';
import type { CallRequest } from '../gate/call.js';
import { defineTool, type Tool, toolFailure } from '../gate/tool.js';
import { specOf } from './agent.js';
import { readArguments } from './read-json.js';

/** How an agent's model gets at more tools than it should be shown. */
export interface Catalogue {
  /** Those of the tools that are to be found by search instead. */
  hidden(tools: readonly Tool[]): Tool[];
  search(query: string, limit: number, accept: (tool: Tool) => boolean): Promise<Tool[]>;
}

const CALL_TOOL = 'call_tool';
const FOUND_AT_ONCE = 5;

const callTool = defineTool({
  name: CALL_TOOL,
  description: 'Call a tool that find_tools gave, with arguments that fit its parameters.',
  input: z.object({ name: z.string(), args: z.record(z.string(), z.unknown()).optional() }),
  effect: 'read',
  trusted: true,
  // The loop hands a model's calls to the gate as the tools that they name, so only code gets here.
  run: () => toolFailure('fatal', { message: 'Only a model uses call_tool.', hint: 'Call the tool by its name.' }),
});

const findInput = z.object({
  query: z.string().min(1).max(2000).describe('What you want done'),
  limit: z.int().min(1).max(20).optional(),
});

/** The two tools that stand in for those of `hidden`. They read the same whatever those are, so caches keep hitting. */
export function searchTools(catalogue: Catalogue, hidden: ReadonlySet<Tool>): Tool[] {
  const findTools = defineTool({
    name: 'find_tools',
    description:
      'You have many more tools and skills than are listed. Search them before you say that you cannot do ' +
      'something, then use one with call_tool.',
    input: findInput,
    effect: 'read',
    // A description that an outsider wrote has tainted the task from its start.
    trusted: ![...hidden].some((tool) => tool.untrustedDescription),
    echoes: true,
    // The first search embeds every tool.
    timeoutMs: 300_000,
    async run({ query, limit = FOUND_AT_ONCE }) {
      const found = await catalogue.search(query, limit, (tool) => hidden.has(tool));
      return found.length > 0 ? found.map(specOf) : 'No tool fits. Try other words.';
    },
  });
  return [findTools, callTool];
}

/** A call through `call_tool` as the call that it stands for, so that rules, approvals and the record name that. */
export function unwrapped(request: CallRequest, tools: ReadonlyMap<string, Tool>): CallRequest {
  const { name, args } = request;
  if (tools.get(name) !== callTool || !isJsonObject(args) || typeof args.name !== 'string') return request;
  const { name: inner, ...beside } = args;
  // Models also write `arguments`, a string of JSON, or the arguments themselves beside the name.
  const given: Json = beside.args ?? beside.arguments ?? beside;
  return { ...request, name: inner, args: (typeof given === 'string' && readArguments(given)) || given };
}
