import type { Failure } from '../base/error.js';
import type { Json } from '../base/json.js';
import type { Effect } from '../journal/tool-result.js';
import type { Run, TaskInfo } from '../task/run.js';
import type { Verdict } from './policy.js';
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

/** The agents whose permissions bind a call: those above the caller, outermost first, and then the caller. */
export function agentsOf({ agent, parent }: Pick<Grant, 'agent' | 'parent'>): string[] {
  return parent ? [...agentsOf(parent), agent] : [agent];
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
  /** Its share of the model's window, which may make that less. */
  maxTokens?: number;
  /** Why a person is to be asked even if the policy allows the call. */
  confirm?: string;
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
  /** The artifacts that its tool has stored so far. */
  artifacts: string[];
}

/** A call that has been let through, with what its start records and its tool is given. */
export interface Cleared extends Call {
  verdict: Verdict;
  /** The version of each of its resources just before it runs. */
  versions?: Versions;
}

/** The version of each of some resources, by name. */
export type Versions = Record<string, string>;

/** The calling agent as an event names it: only where it is not the task's own. */
export function otherAgent({ task }: Run, { agent }: Grant): string | undefined {
  return agent === task.agent ? undefined : agent;
}

/** Whether running a call twice does no more harm than running it once. */
export function isRepeatable({ tool }: Call, effect: Effect): boolean {
  return effect === 'read' || tool.idempotent === true;
}

/** Who calls, as a tool is told. */
export function callerOf(
  { id, user, thread, context, project }: Pick<TaskInfo, 'id' | 'user' | 'thread' | 'context' | 'project'>,
  { agent, parent }: Grant,
  workspaceOf: (user: string) => string,
): Caller {
  const parents = parent && agentsOf(parent);
  return { user, agent, parents, taskId: id, thread, context, project, workspace: workspaceOf(user) };
}
