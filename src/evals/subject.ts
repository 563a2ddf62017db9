import { hash } from 'node:crypto';
import { ASSISTANT } from '../agent/prompts.js';
import { didYouMean } from '../base/nearest.js';
import { type AgentOptions, ReachError, type RuntimeOptions, type Tool } from '../index.js';
import { withScratchRuntime } from './scratch.js';
import type { Case } from './suite.js';

/** The built-in tools that touch nothing but a trial's own workspace, store and pages. */
const CONTAINED = new Set([
  ...['read_file', 'write_file', 'edit_file', 'list_files', 'search_files', 'move_file', 'delete_file'],
  ...['run_code', 'run_command', 'run_python', 'webpage_to_markdown', 'http_request'],
  ...['ask_user', 'read_artifact', 'update_notes', 'recall', 'search_knowledge', 'save_to_knowledge'],
]);

/** Reading a skill's instructions runs nothing. */
const SKILL_INSTRUCTIONS = 'skill__';

/** An agent gets these by itself, when it has a use for them. */
const IMPLIED = ['read_artifact', 'recall', 'search_knowledge'];

/** The agent under test, in its project. */
export interface Subject {
  options: RuntimeOptions & { agents: Record<string, AgentOptions> };
  agent: string;
  /** The names of the tools that the agent is given. */
  held: string[];
  /** Every tool of the project, as far as it is known. */
  tools: ReadonlyMap<string, Partial<Tool>>;
  /** Whether a tool may reach real data. */
  isOutside(name: string): boolean;
  /** Changes whenever something does that could change the results. */
  digest: string;
}

/** Finds out what an agent is made of. `model` takes the place of every agent's own. */
export async function subjectOf(config: RuntimeOptions, name?: string, model?: string): Promise<Subject> {
  const { agents, tools } = await withScratchRuntime(config, (reach) => reach.capabilities());
  const found = name === undefined && agents.length === 1 ? agents[0] : agents.find((each) => each.name === name);
  if (!found) {
    const message =
      name === undefined ? 'There are several agents, and none was named.' : `There is no agent "${name}".`;
    const hint = `Set the suite's \`agent\`, or --agent, to one of: ${agents.map((each) => each.name).join(', ')}.`;
    throw new ReachError({ code: 'unknown_agent', message, hint });
  }

  const held = found.tools.filter((tool) => !IMPLIED.includes(tool));
  const written = { [found.name]: { instructions: ASSISTANT, tools: held, memory: true }, ...config.agents };
  const inline = Object.values<AgentOptions>(written).flatMap((each) => each.tools ?? []);
  const own = new Map(
    [...(config.tools ?? []), ...inline].flatMap((tool) => (typeof tool === 'string' ? [] : [[tool.name, tool]])),
  );
  const named = Object.entries<AgentOptions>(written).map(([key, agent]) => [key, byName(agent, model)]);
  const options = {
    ...config,
    model: model ?? config.model,
    tools: [...own.values()],
    agents: Object.fromEntries(named),
  };

  const known = new Map(tools.map((tool) => [tool.name, own.get(tool.name) ?? tool]));
  const setup = JSON.stringify([options.agents, options.model, options.policy, tools], withModelIds);
  return {
    options,
    agent: found.name,
    held,
    tools: known,
    // A server that was slow to start has tools that are not known yet. Those of a team's own making are neither.
    isOutside: (tool) => own.has(tool) || (!isContained(tool) && (known.has(tool) || tool.includes('__'))),
    digest: hash('sha256', setup),
  };
}

/** Whether the built-in tool of this name stays within a trial. */
export function isContained(name: string): boolean {
  return CONTAINED.has(name) || name.startsWith(SKILL_INSTRUCTIONS);
}

/** Refuses a case that names a tool which does not exist: a check on it would pass or fail whatever the agent did. */
export function checkToolNames({ tools }: Subject, { id, stubs, expect, ...fixtures }: Case): void {
  const known = [...tools.keys(), ...Object.keys(stubs ?? {})];
  const patterns = [...(expect.notCalled ?? []), ...(fixtures.forbidden ?? [])];
  const isBundle = (entry: string): boolean =>
    entry.includes('*') || known.some((name) => name.split('__').includes(entry));
  const named = [...(fixtures.tools ?? []).filter((entry) => !isBundle(entry)), ...patterns.map(({ tool }) => tool)];
  const unknown = named.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const message = `The case "${id}" names the tool "${unknown}", which does not exist and has no stub.`;
  throw new ReachError({ code: 'invalid_config', message, hint: didYouMean(unknown, known) });
}

/** With tools held by name, a stub takes a tool's place for every agent at once. */
function byName(agent: AgentOptions, model: string | undefined): AgentOptions {
  const tools = agent.tools?.map((tool) => (typeof tool === 'string' ? tool : tool.name));
  return { ...agent, tools, model: model ?? agent.model };
}

/** A model that is an object may hold anything, and its id is enough. */
function withModelIds(_key: string, value: { id?: string; modelId?: string; generate?: unknown } | undefined): unknown {
  return value?.modelId ?? (value?.generate ? value.id : value);
}
