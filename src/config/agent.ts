import { z } from 'zod';
import { contextConfig } from '../agent/context-config.js';
import { agentKnowledgeSchema, agentMemorySchema } from '../memory/config.js';
import { modelSchema, samplingSchema } from '../models/config.js';
import { teamConfig, teamLimits, UNSTATED } from '../orchestration/config.js';
import { networkConfig } from '../sandbox/network/config.js';
import { count, schemaValue, toolValue } from './values.js';

const limits = z.strictObject({
  /** Model calls, in each branch. */
  steps: count.default(15),
  toolCalls: count.default(1000),
  /** Input and output, over all model calls. */
  tokens: count.default(5_000_000),
  seconds: z.number().positive().default(3600),
  /** US dollars. */
  cost: z.number().positive().optional(),
  /** Steps in a row in which every call failed or the answer was refused. */
  failures: count.default(5),
  /** Steps in a row that only repeated earlier calls and got the same results. */
  stalledSteps: count.default(5),
  ...teamLimits.shape,
});

/** One entry under `agents`. */
export const agentConfig = z.strictObject({
  /** What the agent is for, as shown to people and to other agents. */
  description: z.string().optional(),
  instructions: z.string().default(''),
  /** All that the agent may call: tools, skills, MCP servers and patterns such as `github__get_*`. */
  tools: z
    .array(z.union([z.string(), toolValue]))
    .readonly()
    .default(() => UNSTATED),
  ...teamConfig.shape,
  /** A schema that the answer must fit. The task's output is then the parsed value. */
  output: schemaValue.optional(),
  model: modelSchema.optional(),
  ...samplingSchema.shape,
  context: contextConfig.prefault({}),
  memory: agentMemorySchema.default(false),
  /** The collections that the agent reads. */
  knowledge: agentKnowledgeSchema.default([]),
  /** The data domains that it may touch, such as `tickets/east`. */
  domains: z.array(z.string().min(1)).readonly().optional(),
  /** What a spent budget leads to: a report, undoing the task's changes too, or a person who may extend it. */
  onLimit: z.enum(['report', 'rollback', 'handover']).default('report'),
  network: networkConfig.optional(),
  limits: limits.prefault({}),
});

/** An agent as it is written. */
export type AgentOptions = z.input<typeof agentConfig>;

/** An agent with its defaults filled in. */
export type AgentConfig = z.output<typeof agentConfig>;
