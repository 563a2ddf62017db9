import type { JsonObject } from '../../base/json.js';
import { checkerOf } from '../../gate/schema.js';
import type { Tool } from '../../gate/tool.js';
import type { Effect } from '../../journal/tool-result.js';
import type { Parts } from '../wiring/parts.js';

/** What a runtime can be asked to do. It holds no instructions, keys or addresses. */
export interface Capabilities {
  agents: AgentCapability[];
  tools: ToolCapability[];
}

/** An agent, as a caller needs to know it. */
export interface AgentCapability {
  name: string;
  description: string;
  tools: string[];
  /** The JSON Schema of its output, unless that is text. */
  output?: JsonObject;
  limits: Record<string, number | undefined>;
}

/** A tool, with what constrains a call to it. */
export interface ToolCapability {
  name: string;
  description: string;
  /** The JSON Schema of its arguments. */
  input: JsonObject;
  effect: Effect;
  idempotent: boolean;
  timeoutMs?: number;
  rateLimit?: { calls: number; seconds: number };
}

/** Describes a runtime's agents and tools, without loading a model. */
export async function capabilitiesOf({ agents, toolbox }: Parts): Promise<Capabilities> {
  await toolbox.refresh();
  return {
    agents: [...agents.configs].map(([name, { description = '', output, limits }]) => ({
      name,
      description,
      tools: agents.toolsOf(name).map((tool) => tool.name),
      output: output && checkerOf(output, `the output of the agent "${name}"`).jsonSchema,
      limits,
    })),
    tools: [...toolbox.tools.values()].map(describeTool),
  };
}

function describeTool(tool: Tool): ToolCapability {
  const { name, description, effect = 'external', idempotent = effect === 'read', timeoutMs, rateLimit } = tool;
  const input = checkerOf(tool.input, `the tool "${name}"`).jsonSchema;
  return { name, description, input, effect, idempotent, timeoutMs, rateLimit };
}
