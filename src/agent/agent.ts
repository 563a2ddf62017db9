import type { Grant } from '../gate/call.js';
import type { Gate } from '../gate/gate.js';
import { type Checker, checkerOf } from '../gate/schema.js';
import type { Schema, Tool } from '../gate/tool.js';
import { digest } from '../journal/chain.js';
import type { Model, Prompt, Sampling, ToolSpec } from '../models/model.js';
import type { LoopBudget } from '../task/budget.js';
import type { ContextSettings } from './context-config.js';
import type { Hooks } from './hooks.js';
import { systemPrompt } from './prompts.js';
import type { Catalogue } from './tool-search.js';

/** What an agent is made of. */
export interface AgentParts {
  name: string;
  instructions: string;
  tools: readonly Tool[];
  catalogue: Catalogue;
  output?: Schema;
  model: Model;
  sampling: Sampling;
  budget: LoopBudget;
  context: ContextSettings;
  gate: Gate;
  hooks: Hooks;
}

/** An agent ready to run. All that its tasks share is worked out once. */
export interface Agent extends Omit<AgentParts, 'tools' | 'output'> {
  grant: Grant;
  output?: Checker;
  prompt: Prompt;
  /** The prompt as an artifact, by which a journal says what its requests started with. */
  promptArtifact: { id: string; content: string };
}

/** Puts an agent together. Its tools are sorted, so that their order can never spoil a provider's cache. */
export function assembleAgent(parts: AgentParts): Agent {
  const tools = parts.tools.toSorted(inOrder);
  const output = parts.output && checkerOf(parts.output, `the output of the agent "${parts.name}"`);
  const system = systemPrompt(parts.instructions, {
    readsExternal: tools.length > 0,
    outputSchema: output?.jsonSchema,
  });
  const grant = { agent: parts.name, tools: new Map(tools.map((tool) => [tool.name, tool])) };
  return { ...parts, grant, output, ...prompting({ system, tools: tools.map(specOf) }) };
}

/** The same agent, whose model is shown these tools. */
export function withTools(agent: Agent, tools: readonly ToolSpec[]): Agent {
  return { ...agent, ...prompting({ system: agent.prompt.system, tools }) };
}

function prompting(prompt: Prompt): Pick<Agent, 'prompt' | 'promptArtifact'> {
  const content = JSON.stringify(prompt);
  return { prompt, promptArtifact: { id: digest(content), content } };
}

/** Small models reach for the first tool, so one that is seldom of use comes last. */
function inOrder(a: Tool, b: Tool): number {
  return Number(a.cue !== undefined) - Number(b.cue !== undefined) || (a.name < b.name ? -1 : 1);
}

/** A tool as a model sees it. */
export function specOf({ name, description, input }: Tool): ToolSpec {
  const { jsonSchema } = checkerOf(input, `the tool "${name}"`);
  return { name, description, parameters: JSON.parse(JSON.stringify(jsonSchema, withoutNoise)) };
}

/** Schema libraries write keywords that say nothing, and a model would pay for them on every request. */
function withoutNoise(key: string, value: unknown): unknown {
  const saysNothing =
    (key === '$schema' && typeof value === 'string') ||
    (key === 'minLength' && value === 1) ||
    (key === 'maximum' && value === Number.MAX_SAFE_INTEGER) ||
    (key === 'minimum' && value === Number.MIN_SAFE_INTEGER) ||
    (key === 'propertyNames' && JSON.stringify(value) === '{"type":"string"}');
  return saysNothing ? undefined : value;
}
