import { type Agent, assembleAgent } from '../../agent/agent.js';
import type { AgentInput } from '../../agent/conversation.js';
import { ReachError } from '../../base/error.js';
import { configPath } from '../../config/folders.js';
import type { LoadedWorkflow } from '../../config/workflow-file.js';
import type { Grant } from '../../gate/call.js';
import type { Graph } from '../../journal/team-events.js';
import type { MemberConfig, Roster, Variation } from '../../orchestration/roster.js';
import type { Run } from '../../task/run.js';
import type { Kit } from './kit.js';
import type { Parts } from './parts.js';

/** Joins the agents that have a pattern or a workflow to the runtime. Their code loads when the first one is used. */
export class Teams {
  readonly #parts: Parts;
  readonly #workflows = new Map<string, LoadedWorkflow & { text: string }>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Runs such an agent as a whole task. */
  run(run: Run, name: string, { text, images }: AgentInput, kit: Kit): Promise<unknown> {
    const { output, limits } = this.#parts.agents.configOf(name);
    return run.within(async (inner) => {
      const { runTeam } = await import('../../orchestration/run-team.js');
      return runTeam(inner, {
        roster: this.#roster(run.task.model, kit),
        chain: [name],
        grant: this.#parts.agents.grantOf(name, kit),
        depth: limits.depth,
        assignment: { input: text, images, output, history: true, stream: true },
      });
    });
  }

  /** Throws what is wrong with any workflow. Tools that a skill or server may yet bring are left for `check`. */
  async checkAll(): Promise<void> {
    const { agents, toolbox } = this.#parts;
    for (const [name, { workflow }] of agents.configs) {
      if (workflow) await (toolbox.extensions.isEmpty ? this.#workflow(name) : this.#load(name));
    }
  }

  /** Throws what is wrong with the workflow of an agent, or of any that it may hand work to. */
  async check(name: string): Promise<void> {
    const { agents } = this.#parts;
    for (const member of agents.teamOf(name)) if (agents.configOf(member).workflow) await this.#workflow(member);
  }

  /** The nodes and edges of an agent's workflow. */
  async graph(name: string): Promise<Graph> {
    const { graphOf } = await import('../../orchestration/workflow/layout.js');
    return graphOf((await this.#workflow(name)).definition.nodes);
  }

  #roster(chosenModel: string | undefined, kit: Kit): Roster {
    const { agents, gate } = this.#parts;
    return {
      gate,
      configOf: (name): MemberConfig => agents.configOf(name),
      grantOf: (name): Grant => agents.grantOf(name, kit),
      agent: (name, variation): Agent => this.#vary(name, kit, { ...variation, model: chosenModel ?? variation.model }),
      workflowOf: async (name): Promise<string> => (await this.#workflow(name)).text,
    };
  }

  #vary(name: string, kit: Kit, { instructions, tools, output, model, sampling }: Variation): Agent {
    const own = this.#parts.agents.partsOf(name, model, kit);
    return assembleAgent({
      ...own,
      instructions: [own.instructions, instructions].filter(Boolean).join('\n\n'),
      tools: own.tools.filter((tool) => tools?.includes(tool.name) ?? true),
      output,
      sampling: { ...own.sampling, ...sampling },
    });
  }

  /** Like the config, a workflow is read once. One with a fault is read again, so that mending it needs no restart. */
  async #workflow(name: string): Promise<LoadedWorkflow & { text: string }> {
    const known = this.#workflows.get(name);
    if (known) return known;
    const { agents } = this.#parts;
    const tools = agents.toolsOf(name, await agents.kitFor(name)).map((tool) => tool.name);
    const loaded = await this.#load(name, tools);
    const workflow = { ...loaded, text: JSON.stringify(loaded.written) };
    this.#workflows.set(name, workflow);
    return workflow;
  }

  async #load(agent: string, tools?: string[]): Promise<LoadedWorkflow> {
    const { agents, config } = this.#parts;
    const { workflow, team } = agents.configOf(agent);
    if (workflow === undefined) {
      const hint = 'Name an agent that has a `workflow`.';
      throw new ReachError({ code: 'invalid_request', message: `The agent "${agent}" has no workflow.`, hint });
    }
    const { checkWorkflow, readWorkflow } = await import('../../config/workflow-file.js');
    const means = { tools, team };
    if (typeof workflow === 'string') return readWorkflow(configPath(config, workflow), means);
    return checkWorkflow(workflow, { agent, configFile: config.configFile, means });
  }
}
