import { type Agent, type AgentParts, assembleAgent } from '../../agent/agent.js';
import { ASSISTANT } from '../../agent/prompts.js';
import { ReachError } from '../../base/error.js';
import { didYouMean } from '../../base/nearest.js';
import { RecentlyUsed } from '../../base/recently-used.js';
import { type AgentConfig, agentConfig } from '../../config/agent.js';
import type { Config } from '../../config/schema.js';
import type { Grant } from '../../gate/call.js';
import type { Gate } from '../../gate/gate.js';
import type { Tool } from '../../gate/tool.js';
import { memoryToolsOf } from '../../memory/tools.js';
import type { Model } from '../../models/model.js';
import type { Models } from '../../models/models.js';
import { personaOf, UNSTATED } from '../../orchestration/config.js';
import { readArtifact } from '../../tools/read-artifact.js';
import type { Kit } from './kit.js';
import type { Toolbox } from './toolbox.js';

/** The model of a replay, which needs no key because it is never called. */
export const NO_MODEL = '(none)';
const UNCALLED: Model = { id: NO_MODEL, generate: () => Promise.reject(new Error('A replay calls no model.')) };

/** Only the default assistant has this among its `tools`: no pattern tells a skill's tool from a program's own. */
const EVERY_BUNDLE = '*(skills and servers)';

/** Requests may name models without end, and each pair of agent and model is built apart. */
const MOST_BUILT = 1000;

/** What agents are built from. */
interface Sources {
  config: Config;
  toolbox: Toolbox;
  /** The names of the tools that the default assistant holds. */
  builtIn: string[];
  models: Models;
  gate: Gate;
}

/** The agents of a runtime. Each is built when its first task comes, so no model is needed before then. */
export class Agents {
  readonly configs: ReadonlyMap<string, AgentConfig>;
  readonly #sources: Sources;
  readonly #built = new WeakMap<Kit, RecentlyUsed<Agent>>();

  constructor(sources: Sources) {
    const configured = Object.entries(sources.config.agents);
    const assistant = (): AgentConfig =>
      agentConfig.parse({ instructions: ASSISTANT, tools: [...sources.builtIn, EVERY_BUNDLE], memory: true });
    this.configs = new Map(configured.length > 0 ? configured : [['assistant', assistant()]]);
    this.#sources = sources;
    // A misspelt tool is a fault of the config, and should not wait for a task to show, unless it may yet come.
    if (sources.toolbox.extensions.isEmpty)
      for (const name of this.configs.keys()) this.check(name, sources.toolbox.current);
  }

  /** The agent that a request means. With only one, it need not be named. */
  nameOf(given: string | undefined): string {
    const names = [...this.configs.keys()];
    const name = given ?? (names.length === 1 ? names[0] : undefined);
    if (name !== undefined && this.configs.has(name)) return name;
    throw new ReachError({
      code: 'unknown_agent',
      message: name === undefined ? 'There are several agents, and none was named.' : `There is no agent "${name}".`,
      hint: `Name one of: ${names.join(', ')}.`,
    });
  }

  configOf(name: string): AgentConfig {
    return this.configs.get(name) as AgentConfig;
  }

  /** An agent, and all that it may hand work to, however far down. */
  teamOf(name: string): Set<string> {
    const names = new Set([name]);
    for (const each of names) for (const member of this.configOf(each).team) names.add(member);
    return names;
  }

  /** The tools as they are now for an agent and its team, or with the `skills` that a task began with. */
  kitFor(name: string, skills?: string): Promise<Kit> {
    const wanted = [...this.teamOf(name)].flatMap((member) => this.#entriesOf(member));
    return this.#sources.toolbox.refresh(wanted, skills);
  }

  /** Throws if an agent or its team names a tool that does not exist. One of a failed skill or server is only missing. */
  check(name: string, kit: Kit): void {
    for (const member of this.teamOf(name)) {
      const unknown = this.#entriesOf(member).find((entry) => !entry.includes('*') && !kit.select(entry));
      if (unknown === undefined) continue;
      const message = `The agent "${member}" names the tool "${unknown}", which does not exist.`;
      const known = [...kit.tools.keys(), ...kit.bundles.map((bundle) => bundle.name)];
      throw new ReachError({ code: 'invalid_config', message, hint: didYouMean(unknown, known) });
    }
  }

  /** The tools that an agent is granted. A team that states none holds those of its members. */
  toolsOf(name: string, kit: Kit = this.#sources.toolbox.current): Tool[] {
    const holders = this.configOf(name).tools === UNSTATED ? this.teamOf(name) : [name];
    return [...new Set([...holders].flatMap((holder) => this.#ownTools(holder, kit)))];
  }

  /** The same, as the gate takes them. */
  grantOf(name: string, kit?: Kit): Grant {
    return { agent: name, tools: new Map(this.toolsOf(name, kit).map((tool) => [tool.name, tool])) };
  }

  #ownTools(name: string, kit: Kit): Tool[] {
    const config = this.configOf(name);
    const granted = [...config.tools, ...memoryToolsOf(config)].flatMap((entry) => {
      if (typeof entry !== 'string') return entry;
      return entry === EVERY_BUNDLE ? kit.brought : (kit.select(entry) ?? []);
    });
    // Any result may be too long to show at once, and the list of tools cannot change in mid-task.
    if (granted.length > 0) granted.push(kit.tools.get(readArtifact.name) as Tool);
    return granted;
  }

  #entriesOf(name: string): string[] {
    return this.configOf(name).tools.filter((entry) => typeof entry === 'string');
  }

  /** An agent ready to run, on its own model or the one that a request chose. */
  get(name: string, model?: string, kit: Kit = this.#sources.toolbox.current): Agent {
    const built = this.#built.get(kit) ?? new RecentlyUsed<Agent>(MOST_BUILT);
    const key = model === undefined ? name : `${name}\n${model}`;
    const agent = built.get(key) ?? assembleAgent(this.partsOf(name, model, kit));
    built.set(key, agent);
    this.#built.set(kit, built);
    return agent;
  }

  partsOf(name: string, chosen: string | undefined, kit: Kit): AgentParts {
    const { config, models, gate } = this.#sources;
    const { output, model, limits, context, temperature, seed, maxOutputTokens, reasoningEffort } = this.configOf(name);
    return {
      name,
      instructions: personaOf(this.configOf(name)),
      tools: this.toolsOf(name, kit),
      catalogue: kit,
      output,
      model: chosen === NO_MODEL ? UNCALLED : models.get(chosen ?? model ?? config.model),
      sampling: { temperature, seed, maxOutputTokens, reasoningEffort },
      budget: limits,
      context,
      gate,
      hooks: config.hooks,
    };
  }
}
