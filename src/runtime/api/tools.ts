import { z } from 'zod';
import { type Json, toJson } from '../../base/json.js';
import { parse } from '../../config/parse.js';
import { wholeResult } from '../../gate/shape.js';
import type { Tool } from '../../gate/tool.js';
import type { ToolResult } from '../../journal/tool-result.js';
import type { ServerInfo } from '../../skills/mcp/server.js';
import { waitForTask } from '../../task/watch.js';
import { type Actor, identifier, shallow } from '../request.js';
import { NO_AGENT, programFor } from '../tasks/programs.js';
import type { Kit } from '../wiring/kit.js';
import type { Parts } from '../wiring/parts.js';

/** A tool, as a list gives it. */
export interface ToolInfo {
  name: string;
  description: string;
}

const searchSchema = z.object({
  query: z.string().max(10_000),
  limit: z.int().min(1).default(5),
  agent: z.string().optional(),
});

/** `reach.tools`. */
export class Tools {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Every tool, or those that an agent holds. */
  async list({ agent }: Actor = {}): Promise<ToolInfo[]> {
    return (await this.#heldBy(agent)).tools.map(infoOf);
  }

  /** The tools that best fit a query, best first, as a model's `find_tools` ranks them. */
  async search(query: string, options: { limit?: number; agent?: string } = {}): Promise<ToolInfo[]> {
    const { limit, agent } = parse(searchSchema, { ...options, query }, 'the search', 'invalid_request');
    const { kit, tools } = await this.#heldBy(agent);
    const held = new Set(tools);
    return (await kit.search(query, limit, (tool) => held.has(tool))).map(infoOf);
  }

  /** Starts the MCP servers, and says how each is. */
  servers(): Promise<ServerInfo[]> {
    const { extensions } = this.#parts.toolbox;
    const infos = extensions.serverNames.map(async (name) => {
      const server = await extensions.server(name);
      await server.refresh(true);
      return server.info;
    });
    return Promise.all(infos);
  }

  /** Logs in to an MCP server by OAuth. `open` gets the address that a person must visit, in a browser on this machine. */
  async login(name: string, open: (url: string) => unknown): Promise<ServerInfo> {
    const server = await this.#parts.toolbox.extensions.server(name);
    await server.logIn(open);
    return server.info;
  }

  /** Calls a tool through the gate, on the record. The data is whole. A call that would have to ask is `denied`. */
  call(name: string, args: Json = {}, actor: Actor = {}): Promise<ToolResult> {
    return callDirectly(this.#parts, name, args, actor);
  }

  async #heldBy(agent: string | undefined): Promise<{ kit: Kit; tools: Tool[] }> {
    const { agents, toolbox } = this.#parts;
    const name = agent && agents.nameOf(agent);
    const kit = await (name ? agents.kitFor(name) : toolbox.refresh());
    return { kit, tools: name ? agents.toolsOf(name, kit) : [...kit.tools.values()] };
  }
}

function infoOf({ name, description }: Tool): ToolInfo {
  return { name, description };
}

/** Makes one call as a task of its own. */
export async function callDirectly(parts: Parts, name: string, args: Json, actor: Actor): Promise<ToolResult> {
  const { user = 'local', agent, roles, domains } = actor;
  const { agents, scheduler, store, config, secrets } = parts;
  parse(shallow, args, 'the arguments', 'invalid_request');
  const submission = {
    agent: agent === undefined ? NO_AGENT : agents.nameOf(agent),
    input: name,
    user: parse(identifier, user, 'the user', 'invalid_request'),
    roles,
    domains,
    origin: config.origin,
    project: parts.project,
    needs: [],
    ...secrets.withhold({ call: { name, args: toJson(args) } }),
  };
  const id = await scheduler.submit(submission, await programFor(parts, submission));
  const task = await waitForTask(scheduler, id);

  const path = task.status === 'completed' ? task.output : undefined;
  const finished = (await store.journals.read(id)).find(
    (event) => event.type === 'tool.finished' && event.path === path,
  );
  if (finished?.type === 'tool.finished') return wholeResult(finished, (kept) => store.journals.artifact(user, kept));
  const stopped = { code: 'cancelled', message: 'The call was stopped before it finished.', hint: 'Call it again.' };
  const error = task.status === 'failed' ? task.failure : stopped;
  return { status: 'fatal', error, durationMs: task.usage.seconds * 1000 };
}
