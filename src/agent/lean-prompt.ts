import { isJsonObject } from '../base/json.js';
import type { Tool } from '../gate/tool.js';
import type { ToolSpec } from '../models/model.js';
import { type Agent, withTools } from './agent.js';
import type { Transcript } from './transcript.js';
import { hasSmallWindow } from './window.js';

/** An agent without what its tools seldom need, and the texts that call for some of that. */
interface Lean {
  agent: Agent;
  cues: string[];
}

const leanForms = new WeakMap<Agent, Lean>();

/**
 * The agent as its model is to see it next. Small models call whatever tool they are shown and fill in every argument,
 * so in a small window a tool with a `cue`, and the arguments that are `seldom` needed, wait until a message names one.
 * Larger models get all at once, since a changed tool list would cost them their cache and their signed reasoning.
 */
export function shownAgent(agent: Agent, { prompt, messages }: Transcript): Agent {
  // An epoch keeps the form that it began with, so a resume or a replay does not depend on what is known of the model.
  if (prompt === agent.promptArtifact.id) return agent;
  const lean = leanForms.getOrInsertComputed(agent, () => leanFormOf(agent));
  if (prompt !== lean.agent.promptArtifact.id && !hasSmallWindow(agent)) return agent;

  const isCued = messages.some((said) => 'text' in said && lean.cues.some((cue) => said.text.includes(cue)));
  return isCued ? agent : lean.agent;
}

function leanFormOf(agent: Agent): Lean {
  const cues: string[] = [];
  const specs: ToolSpec[] = [];
  for (const spec of agent.prompt.tools) {
    const { cue, seldom = [] } = agent.grant.tools.get(spec.name) as Tool;
    if (cue) cues.push(cue);
    else specs.push(withoutArguments(spec, seldom));
    cues.push(...seldom.map((name) => `\`${name}\``));
  }
  return { agent: withTools(agent, specs), cues };
}

function withoutArguments(spec: ToolSpec, names: readonly string[]): ToolSpec {
  const { properties, required } = spec.parameters;
  if (!isJsonObject(properties)) return spec;
  const isRequired = (name: string): boolean => Array.isArray(required) && required.includes(name);
  const kept = Object.entries(properties).filter(([name]) => isRequired(name) || !names.includes(name));
  return { ...spec, parameters: { ...spec.parameters, properties: Object.fromEntries(kept) } };
}
