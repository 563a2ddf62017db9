import { taintByDescriptions } from '../gate/taint.js';
import { digest } from '../journal/chain.js';
import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';

const narrowed = new WeakMap<Agent, Map<string, Agent>>();

/** An agent as one task's user gets it: its model hears only of the tools that could be allowed. */
export function offer(run: Run, agent: Agent): Agent {
  const { grant, gate } = agent;
  const tools = agent.prompt.tools.filter(({ name }) => gate.policy.offers(run.task, grant, name));
  taintByDescriptions(
    run,
    tools.flatMap(({ name }) => grant.tools.get(name) ?? []),
  );
  if (tools.length === agent.prompt.tools.length) return agent;

  // Users with the same tools share one prompt, and so all that is cached for it.
  const known = narrowed.get(agent) ?? new Map<string, Agent>();
  narrowed.set(agent, known);
  const key = tools.map(({ name }) => name).join('\n');
  if (!known.has(key)) {
    const prompt = { ...agent.prompt, tools };
    const content = JSON.stringify(prompt);
    known.set(key, { ...agent, prompt, promptArtifact: { id: digest(content), content } });
  }
  return known.get(key) as Agent;
}
