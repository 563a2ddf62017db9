import { Checkpoints } from '../../audit/checkpoints.js';
import { messageOf } from '../../base/error.js';
import { warn } from '../../base/warn.js';
import { configPath } from '../../config/folders.js';
import type { Config } from '../../config/schema.js';
import type { Gate } from '../../gate/gate.js';
import type { Secrets } from '../../gate/secrets.js';
import type { Caller, Tool } from '../../gate/tool.js';
import { isFinal, type Task } from '../../journal/task.js';
import { Models } from '../../models/models.js';
import { Files } from '../../sandbox/files/files.js';
import type { Folders } from '../../sandbox/files/view.js';
import { Network } from '../../sandbox/network/network.js';
import type { NetworkRules } from '../../sandbox/network/rules.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import type { Store } from '../../store/store.js';
import { isSpentBudget } from '../../task/budget.js';
import type { Execution, Program } from '../../task/execution.js';
import { Scheduler } from '../../task/scheduler.js';
import type { TelemetryConfig } from '../../telemetry/config.js';
import type { Exporter } from '../../telemetry/exporter.js';
import { askUser } from '../../tools/ask-user.js';
import { functionTools } from '../../tools/code/functions.js';
import { codeTools } from '../../tools/code/index.js';
import { fileTools } from '../../tools/files/index.js';
import { readArtifact } from '../../tools/read-artifact.js';
import { remoteAgents } from '../../tools/remote/index.js';
import { sqlTools } from '../../tools/sql/index.js';
import { updateNotes } from '../../tools/update-notes.js';
import { webTools } from '../../tools/web/index.js';
import { programFor } from '../tasks/programs.js';
import { Agents } from './agents.js';
import { gateOf, secretsOf } from './gate.js';
import { MemoryPart } from './memory.js';
import { checkRuleNames } from './rule-names.js';
import { signerOf } from './store.js';
import { Teams } from './teams.js';
import { Toolbox } from './toolbox.js';
import { Upkeep } from './upkeep.js';

/** The parts of one runtime, wired together. Making one costs almost nothing: each loads what it needs on first use. */
export class Parts {
  readonly config: Config;
  readonly folders: Folders;
  /** The folder that this runtime's tasks may read. */
  readonly project: string | undefined;
  readonly store: Store;
  readonly files: Files;
  readonly network: Network;
  readonly sandboxes: Sandboxes;
  readonly models: Models;
  readonly secrets: Secrets;
  readonly gate: Gate;
  readonly memory = new MemoryPart(this);
  readonly checkpoints: Checkpoints;
  readonly toolbox: Toolbox;
  readonly agents: Agents;
  readonly teams = new Teams(this);
  readonly scheduler: Scheduler;
  readonly #upkeep: Upkeep;
  #exporter: Promise<Exporter> | undefined;

  constructor(config: Config, folders: Folders, store: Store) {
    const { limits, providers, onProgress } = config;
    this.config = config;
    this.folders = folders;
    this.project = config.project && configPath(config, config.project);
    this.store = store;
    this.files = new Files(folders);
    this.network = new Network(config.network);
    this.sandboxes = new Sandboxes({
      files: this.files,
      config: { ...config.sandbox, software: config.sandbox?.software?.map((path) => configPath(config, path)) },
      rulesOf: (client): NetworkRules => this.networkOf(client).rules,
    });
    this.models = new Models({ providers, modelCalls: limits.modelCalls, rates: store.cluster?.rates, onProgress });
    this.secrets = secretsOf(config);
    this.gate = gateOf(this);
    this.checkpoints = new Checkpoints(store.database, signerOf(config, folders));
    store.commits.listen((committed) => this.checkpoints.note(committed));

    const builtIn = this.#builtInTools();
    const inline = Object.values(config.agents).flatMap(({ tools }) =>
      tools.filter((tool) => typeof tool !== 'string'),
    );
    this.toolbox = new Toolbox(
      this,
      [...builtIn, ...this.memory.tools, ...functionTools(this.sandboxes)],
      [...config.tools, ...inline],
    );
    this.agents = new Agents({ ...this, builtIn: builtIn.map(({ name }) => name) });
    checkRuleNames(this);

    this.scheduler = new Scheduler({
      store,
      runningTasks: limits.runningTasks,
      queuedTasks: limits.queuedTasks,
      tasksPerUser: limits.tasksPerUser,
      adopts: config.origin !== 'cli',
      programFor: (submission): Promise<Program> => programFor(this, submission),
      onStopped: (task, execution): Promise<void> => this.#onStopped(task, execution),
    });
    this.#upkeep = new Upkeep(this);
  }

  /** The network as an agent may use it, which is never more than those above it may. */
  networkOf({ agent = '', parents = [] }: Partial<Pick<Caller, 'agent' | 'parents'>>): Network {
    return [...parents, agent].reduce(
      (outer, name) => outer.narrow(this.agents.configs.get(name)?.network),
      this.network,
    );
  }

  async close(drainMs: number, linger?: () => Promise<void>): Promise<void> {
    this.store.cluster?.giveUpAfter(drainMs);
    await this.memory.settle();
    await this.#upkeep.stop();
    await this.scheduler.close(drainMs, linger);
    await this.toolbox.extensions.close();
    await this.checkpoints.flushOrWarn();
    await Promise.all([this.memory.close(), this.models.close(), this.network.close(), this.sandboxes.close()]);
    await (await this.#exporter)?.flush();
    await this.store.close();
  }

  #builtInTools(): Tool[] {
    const { files, config } = this;
    return [
      ...fileTools(files),
      ...codeTools({ files, sandboxes: this.sandboxes, commands: config.sandbox?.commands }),
      ...sqlTools(config.sql, (path) => configPath(config, path)),
      ...webTools({ files, search: config.search, networkFor: (caller) => this.networkOf(caller) }),
      ...remoteAgents(config.remoteAgents, (caller) => this.networkOf(caller)),
      askUser,
      readArtifact,
      updateNotes,
    ];
  }

  async #export({ task, journal }: Execution, config: TelemetryConfig): Promise<void> {
    if (!task.trace?.sampled) return;
    this.#exporter ??= import('../../telemetry/exporter.js').then(({ Exporter }) => new Exporter(config));
    (await this.#exporter).add(task.id, task.trace, journal.events);
  }

  async #onStopped(task: Task, execution: Execution): Promise<void> {
    await this.memory.onStopped(task);
    if (this.config.telemetry && isFinal(task.status)) await this.#export(execution, this.config.telemetry);
    if (task.status !== 'failed') return;
    if (isSpentBudget(task.failure) && this.agents.configs.get(task.agent)?.onLimit === 'rollback') {
      const { rollBackTask } = await import('../tasks/rollback.js');
      await rollBackTask(this, task).catch((error) => warn('rollback_failed', messageOf(error)));
    }
    try {
      await this.config.hooks.onError?.({ task: execution.task, agent: task.agent, path: '', failure: task.failure });
    } catch (error) {
      warn('hook_failed', `The onError hook threw: ${messageOf(error)}`);
    }
  }
}
