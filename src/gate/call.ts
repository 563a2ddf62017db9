import type { Failure } from '../base/error.js';
import type { Json } from '../base/json.js';
import type { Effect } from '../journal/tool-result.js';
import type { Assessment, Caller, Tool } from './tool.js';

/** Who calls through the gate, and the only tools that they can name. */
export interface Grant {
  agent: string;
  tools: ReadonlyMap<string, Tool>;
  /** The grant of the agent that this one works for. Its domains and rules bind this one too. */
  parent?: Grant;
}

/** The grant of a sub-agent: its own, less whatever its parent lacks. */
export function narrowGrant(own: Grant, parent: Grant): Grant {
  return { agent: own.agent, tools: new Map([...own.tools].filter(([name]) => parent.tools.has(name))), parent };
}

/** A call as it was asked for. Nothing about it is trusted yet. */
export interface CallRequest {
  name: string;
  args: Json;
  /** Why the call cannot be used at all, such as arguments that are not JSON. It is recorded as the result. */
  malformed?: Failure;
  /** Calls that must be over before this one has any effect. A read does not wait for them. */
  after?: Promise<unknown>;
  /** How much of the result a model gets at once. */
  maxChars?: number;
  /** The failed call that this one stands in for. */
  insteadOf?: { name: string; error: Failure };
}

/** A call to a granted tool, with arguments that fit its schema. */
export interface Call {
  tool: Tool;
  /** As recorded, and as shown to whoever approves. */
  args: Json;
  /** As the schema gives them back, with its defaults and transforms. */
  input: never;
  grant: Grant;
  caller: Caller;
  assessment: Assessment;
  effect: Effect;
}

/** Whether running a call twice does no more harm than running it once. */
export function isRepeatable({ tool }: Call, effect: Effect): boolean {
  return effect === 'read' || tool.idempotent === true;
}
