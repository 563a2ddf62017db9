import { taintByDescriptions } from '../gate/taint.js';
import type { Tool } from '../gate/tool.js';
import type { Run } from '../task/run.js';
import { type Agent, specOf, withTools } from './agent.js';
import { searchTools } from './tool-search.js';

const narrowed = new WeakMap<Agent, Map<string, Agent>>();

/** An agent as one task's user gets it: its model hears only of the tools that could be allowed. */
export function offer(run: Run, agent: Agent): Agent {
  const { grant, gate } = agent;
  const tools = agent.prompt.tools
    .filter(({ name }) => gate.policy.offers(run.task, grant, name))
    .flatMap(({ name }) => grant.tools.get(name) ?? []);
  taintByDescriptions(run, tools);
  const hidden = agent.catalogue.hidden(tools);
  if (tools.length === agent.prompt.tools.length && hidden.length === 0) return agent;

  // Users with the same tools share one prompt, and so all that is cached for it.
  const known = narrowed.getOrInsertComputed(agent, () => new Map<string, Agent>());
  const key = tools.map(({ name }) => name).join('\n');
  return known.getOrInsertComputed(key, () => showing(agent, tools, new Set(hidden)));
}

function showing(agent: Agent, offered: Tool[], hidden: Set<Tool>): Agent {
  const added = hidden.size > 0 ? searchTools(agent.catalogue, hidden) : [];
  const shown = [...offered.filter((tool) => !hidden.has(tool)), ...added];
  const tools = new Map([...agent.grant.tools, ...added.map((tool) => [tool.name, tool] as const)]);
  return withTools({ ...agent, grant: { ...agent.grant, tools } }, shown.map(specOf));
}
