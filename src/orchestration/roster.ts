import type { Agent } from '../agent/agent.js';
import type { Grant } from '../gate/call.js';
import type { Gate } from '../gate/gate.js';
import type { Schema } from '../gate/tool.js';
import type { Sampling } from '../models/model.js';
import type { TeamConfig, TeamLimits } from './config.js';

/** An agent's config. */
export type MemberConfig = TeamConfig & {
  description?: string;
  output?: Schema;
  limits: TeamLimits & { steps: number; seconds: number };
};

/** How an agent differs from its config for one piece of work. */
export interface Variation {
  /** Added to the agent's own. */
  instructions?: string;
  /** Only these of its tools. */
  tools?: readonly string[];
  /** The schema of its answer. */
  output?: Schema;
  /** `provider/name`. */
  model?: string;
  sampling?: Sampling;
}

/** What teams need from the runtime. */
export interface Roster {
  gate: Gate;
  configOf(name: string): MemberConfig;
  grantOf(name: string): Grant;
  /** An agent ready for the plain loop, with no output schema but the variation's. */
  agent(name: string, variation: Variation): Agent;
  /** An agent's workflow as JSON text, checked against its tools and team. */
  workflowOf(name: string): Promise<string>;
}
