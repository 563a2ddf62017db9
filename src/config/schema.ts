import { z } from 'zod';
import type { Hooks } from '../agent/hooks.js';
import { auditConfig } from '../audit/config.js';
import { policyConfig, secretsConfig } from '../gate/config.js';
import { embedderSchema, memoryStoreSchema } from '../memory/config.js';
import { modelSchema, providersSchema } from '../models/config.js';
import type { Progress } from '../models/local/progress.js';
import { checkMembers, checkTeam } from '../orchestration/config.js';
import { sandboxConfig } from '../sandbox/config.js';
import { networkConfig } from '../sandbox/network/config.js';
import { mcpServersConfig, skillsConfig, toolSearchConfig } from '../skills/config.js';
import { telemetryConfig } from '../telemetry/config.js';
import { remoteAgentsConfig } from '../tools/remote/config.js';
import { sqlConfig } from '../tools/sql/config.js';
import { searchConfig } from '../tools/web/search-config.js';
import { agentConfig } from './agent.js';
import { schedulesConfig } from './schedule.js';
import { serverConfig } from './server.js';
import { count, functionValue, toolValue } from './values.js';
import { webhooksConfig } from './webhook.js';

const path = z.string().min(1);

const hooks = z.strictObject({
  beforeTask: functionValue<Hooks['beforeTask']>().optional(),
  beforeModel: functionValue<Hooks['beforeModel']>().optional(),
  afterModel: functionValue<Hooks['afterModel']>().optional(),
  beforeTool: functionValue<Hooks['beforeTool']>().optional(),
  afterTool: functionValue<Hooks['afterTool']>().optional(),
  onError: functionValue<Hooks['onError']>().optional(),
});

const limits = z.strictObject({
  runningTasks: count.default(1000),
  queuedTasks: z.number().int().nonnegative().default(10_000),
  /** Running and queued together. Unless stated, any user but `local` may fill half the room. */
  tasksPerUser: count.optional(),
  /** Calls in flight, over all tasks. */
  modelCalls: count.default(50),
  toolCalls: count.default(200),
});

/** The one schema of `reach.yaml` and of the options of `createRuntime`. */
export const configSchema = z.strictObject({
  /** The folder of the embedded store. */
  data: path.default('.reach'),
  /** A PostgreSQL URL. Every runtime that has the same one is a node of one cluster. */
  database: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'Expected a URL that starts with postgres://')
    .optional(),
  /** With `database`, whether this runtime runs tasks, or only accepts and watches them. */
  worker: z.boolean().default(true),
  /** Where the local user's agents write freely. */
  workspace: path.default('workspace'),
  /** Holds one workspace for each other user. `workspaces` in the data folder unless stated. */
  workspaces: path.optional(),

  providers: providersSchema.optional(),
  /** `provider/name`, or a list: the first choice, then fallbacks. */
  model: modelSchema.optional(),
  agents: z.record(z.string().min(1), agentConfig.check(checkTeam)).check(checkMembers).default({}),
  /** The model by which memories, documents and tools are searched. */
  embedder: embedderSchema.optional(),
  /** Keeps memories and passages in place of the embedded store. */
  memoryStore: memoryStoreSchema.optional(),
  /** Tools defined in code. An agent gets one only by naming it. */
  tools: z.array(toolValue).readonly().default([]),
  skills: skillsConfig,
  mcpServers: mcpServersConfig,
  toolSearch: toolSearchConfig,
  network: networkConfig.optional(),
  sandbox: sandboxConfig.optional(),
  sql: sqlConfig.default({}),
  search: searchConfig.optional(),
  policy: policyConfig.prefault({}),
  secrets: secretsConfig.default({}),
  audit: auditConfig.default({}),
  limits: limits.prefault({}),
  telemetry: telemetryConfig.optional(),
  server: serverConfig.prefault({}),
  schedules: schedulesConfig.default({}),
  webhooks: webhooksConfig.default({}),
  remoteAgents: remoteAgentsConfig.default({}),

  hooks: hooks.default({}),
  /** Hears of slow first-time work, such as a model's download. */
  onProgress: functionValue<(progress: Progress) => void>().optional(),
  /** Recorded with each task. Those from `cli` are never resumed unasked. */
  origin: z.enum(['library', 'cli', 'server']).default('library'),
  /** A folder that agents may read, and change with approval. */
  project: path.optional(),
  /** The file that this config came from. Relative paths start at its folder, and no tool may change it. */
  configFile: path.optional(),
});

/** The config as it is written. */
export type Options = z.input<typeof configSchema>;

/** The config with its defaults filled in. */
export type Config = z.output<typeof configSchema>;
