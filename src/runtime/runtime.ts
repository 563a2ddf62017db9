import { addAbortListener } from 'node:events';
import type { Json } from '../base/json.js';
import { warn } from '../base/warn.js';
import type { AgentOptions } from '../config/agent.js';
import { foldersOf } from '../config/folders.js';
import { parse } from '../config/parse.js';
import { configSchema, type Options } from '../config/schema.js';
import type { ServerConfig } from '../config/server.js';
import type { Infer } from '../gate/tool.js';
import type { Task } from '../journal/task.js';
import type { Graph } from '../journal/team-events.js';
import type { Pattern } from '../orchestration/team.js';
import { isDamage } from '../store/journals.js';
import { Activity } from './api/activity.js';
import { Approvals } from './api/approvals.js';
import { Artifacts } from './api/artifacts.js';
import { Audit } from './api/audit.js';
import { Batches } from './api/batches.js';
import type { Capabilities } from './api/capabilities.js';
import type { Check } from './api/doctor.js';
import { Keys } from './api/keys.js';
import { type KnowledgeApi, knowledgeApi, type MemoryApi, memoryApi } from './api/memory.js';
import { PolicyView } from './api/policy.js';
import { Profiles } from './api/profiles.js';
import { Skills } from './api/skills.js';
import { TaskHandle } from './api/task-handle.js';
import { TaskList } from './api/task-list.js';
import { Threads } from './api/threads.js';
import { Tools } from './api/tools.js';
import type { UsageQuery, UsageReport } from './reports/usage.js';
import { requestSchema, type TaskRequest } from './request.js';
import { Schedules } from './schedules/schedules.js';
import { Intake } from './tasks/intake.js';
import type { TaskRecord } from './tasks/record.js';
import type { ReplayReport } from './tasks/replay.js';
import { Webhooks } from './webhooks/webhooks.js';
import { Parts } from './wiring/parts.js';
import { storeOf } from './wiring/store.js';

type AgentMap = Record<string, AgentOptions>;

/** The options of `createRuntime`: the same as `reach.yaml`, and what only code can give. */
export type RuntimeOptions<Agents extends AgentMap = AgentMap> = Omit<Options, 'agents'> & {
  // Without the second choice, an agent whose `pattern` is an untyped function would be held against the default.
  agents?: Agents | NoInfer<AgentMap> | undefined;
};

/** The output of an agent's completed task. Where agents come from a file, their types are not known. */
type OutputOf<Agents extends AgentMap, Name extends keyof Agents> = string extends keyof Agents
  ? Json
  : Agents[Name] extends infer Agent
    ? Agent extends { output: infer Schema }
      ? Infer<Schema>
      : Agent extends { workflow: unknown } | { pattern: 'pipeline' | Pattern }
        ? Json
        : string
    : never;

/** Opens a runtime. Close it when done, or hold it with `await using`. */
export async function createRuntime<const Agents extends AgentMap = { assistant: Record<never, never> }>(
  options: RuntimeOptions<Agents> = {},
): Promise<Runtime<Agents>> {
  const config = parse(configSchema, options, 'the options', 'invalid_config');
  const folders = foldersOf(config);
  const store = await storeOf(config, folders);
  let parts: Parts | undefined;
  try {
    parts = new Parts(config, folders, store);
    await parts.teams.checkAll();
    return new Runtime(parts);
  } catch (error) {
    await (parts ? parts.close(0) : store.close());
    throw error;
  }
}

/** Runs agents' tasks and answers for them. Made by `createRuntime`. */
export class Runtime<Agents extends AgentMap = AgentMap> {
  readonly tasks: TaskList;
  readonly approvals: Approvals;
  readonly policy: PolicyView;
  readonly profiles: Profiles;
  readonly audit: Audit;
  readonly tools: Tools;
  readonly skills: Skills;
  readonly threads: Threads;
  readonly artifacts: Artifacts;
  readonly activity: Activity;
  readonly keys: Keys;
  readonly schedules: Schedules;
  readonly webhooks: Webhooks;
  readonly batches: Batches;
  /** @internal */
  readonly serverConfig: ServerConfig;
  /** @internal */
  readonly dataFolder: string;
  readonly memory: MemoryApi;
  readonly knowledge: KnowledgeApi;
  readonly #parts: Parts;
  readonly #intake: Intake;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
    this.tasks = new TaskList(parts);
    this.approvals = new Approvals(parts);
    this.policy = new PolicyView(parts);
    this.profiles = new Profiles(parts);
    this.audit = new Audit(parts);
    this.tools = new Tools(parts);
    this.skills = new Skills(parts);
    this.threads = new Threads(parts.store);
    this.#intake = new Intake(parts, this.threads);
    this.artifacts = new Artifacts(parts);
    this.activity = new Activity(parts.store);
    this.keys = new Keys(parts.store);
    const submit = (request: TaskRequest): Promise<TaskHandle> => this.submit(request) as Promise<TaskHandle>;
    this.schedules = new Schedules(parts, submit);
    this.webhooks = new Webhooks(parts);
    this.batches = new Batches(parts.store, submit);
    this.serverConfig = parts.config.server;
    this.dataFolder = parts.folders.data;
    this.memory = memoryApi(parts);
    this.knowledge = knowledgeApi(parts);
  }

  /** Starts a task, and resolves once it is on disk. On a thread that waits on a question, it answers that instead. */
  async submit<Name extends keyof Agents & string>(
    request: TaskRequest<Name>,
  ): Promise<TaskHandle<OutputOf<Agents, Name>>> {
    const { signal, ...asked } = parse(requestSchema, request, 'the request', 'invalid_request');
    signal?.throwIfAborted();
    this.checkStore();

    const id = await this.#intake.take(asked);
    const handle = new TaskHandle<OutputOf<Agents, Name>>(this.#parts, id);
    if (signal) cancelOnAbort(handle, signal);
    return handle;
  }

  /** `submit`, then `wait`. A task that fails resolves too, with its `failure`. */
  async run<Name extends keyof Agents & string>(request: TaskRequest<Name>): Promise<Task<OutputOf<Agents, Name>>> {
    return (await this.submit(request)).wait();
  }

  /** The handle of a task, which may have been started by any process that shares the store. */
  task(id: string): TaskHandle {
    return new TaskHandle(this.#parts, id);
  }

  /** Replays a task that was exported, here or elsewhere, against this runtime's agents. */
  async replay(record: TaskRecord): Promise<ReplayReport> {
    const [{ checkRecord }, { replayRecord }] = await Promise.all([
      import('./tasks/record.js'),
      import('./tasks/replay.js'),
    ]);
    return replayRecord(this.#parts, checkRecord(record));
  }

  /** Resumes every task that a dead or closed runtime left unfinished, but those from a terminal. Gives their ids. */
  async recover(): Promise<string[]> {
    const { store, scheduler } = this.#parts;
    const resumed: string[] = [];
    scheduler.watchInbox();
    // Its queue hands them out.
    if (store.cluster) return resumed;
    for (const { id, origin } of await store.tasks.unsettled()) {
      if (origin === 'cli' || scheduler.held(id)) continue;
      await scheduler.tryResume(id).catch(warnOfDamage);
      if (scheduler.held(id)) resumed.push(id);
    }
    return resumed;
  }

  /** @internal Throws `store_unavailable` during a database outage, which any other call would wait out. */
  checkStore(): void {
    this.#parts.store.cluster?.node.checkConnected();
  }

  /** What was used and what it cost, by any of user, agent, model, tool and day. */
  async usage(query: UsageQuery = {}): Promise<UsageReport> {
    const { usageReport } = await import('./reports/usage.js');
    return usageReport(this.#parts.store.database, query);
  }

  /** The agents and tools, with their schemas and constraints. */
  async capabilities(): Promise<Capabilities> {
    return (await import('./api/capabilities.js')).capabilitiesOf(this.#parts);
  }

  /** @internal The agents as they are configured. Unlike `capabilities`, it starts no MCP server and reads no skill. */
  agentList(): { name: string; description: string; hasOutputSchema: boolean }[] {
    return [...this.#parts.agents.configs].map(([name, { description = '', output }]) => ({
      name,
      description,
      hasOutputSchema: output !== undefined,
    }));
  }

  /** Checks an agent's workflow, and gives its nodes and edges. */
  async graph(agent?: keyof Agents & string): Promise<Graph> {
    return this.#parts.teams.graph(this.#parts.agents.nameOf(agent));
  }

  /** Copies the store, the audit key, the workspaces, eval runs and logins into a new folder, while tasks go on. */
  async backup(folder: string): Promise<void> {
    return (await import('./api/backup.js')).backUp(this.#parts, folder);
  }

  /** Checks the store, the workspace, the model and whatever else this runtime depends on. */
  async doctor(): Promise<Check[]> {
    return (await import('./api/doctor.js')).doctor(this.#parts);
  }

  /**
   * Lets running tasks go on for up to `drainMs`, interrupts the rest so that they can be resumed, and lets go.
   * `linger` runs just before that, while tasks can still be read, so that their readers can finish.
   */
  close({ drainMs = 0, linger }: { drainMs?: number; linger?(): Promise<void> } = {}): Promise<void> {
    this.#closing ??= this.#parts.close(drainMs, linger);
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** One task that cannot be read must not keep the others from going on. */
function warnOfDamage(error: unknown): void {
  if (!isDamage(error)) throw error;
  warn(error.code, `${error.message} ${error.hint}`);
}

/** The signal holds until the task settles, so one that outlives many tasks does not gather listeners. */
function cancelOnAbort(task: TaskHandle<unknown>, signal: AbortSignal): void {
  // Whoever watches the task hears of a store that fails.
  const listener = addAbortListener(signal, () => task.cancel().catch(() => {}));
  const stop = (): void => listener[Symbol.dispose]();
  task.wait().then(stop, stop);
}
