import { specOf } from '../agent/agent.js';
import { callModel } from '../agent/model-call.js';
import { ReachError } from '../base/error.js';
import type { Json, JsonObject } from '../base/json.js';
import { didYouMean } from '../base/nearest.js';
import type { Grant } from '../gate/call.js';
import { taintByDescriptions } from '../gate/taint.js';
import type { Infer, Schema } from '../gate/tool.js';
import type { Image, Message, Reply } from '../journal/message.js';
import type { ToolResult } from '../journal/tool-result.js';
import type { ToolSpec } from '../models/model.js';
import { askQuestion } from '../task/ask.js';
import type { Run } from '../task/run.js';
import { asideOf, attempt, leaderOf } from './delegate.js';
import { Generations } from './generations.js';
import type { AgentMessage } from './message.js';
import type { MemberConfig, Roster, Variation } from './roster.js';

/** A way of working: plain async code over recorded steps, run from the top on every resume. It gives the output. */
export type Pattern = (run: Run, team: Team) => Promise<unknown>;

/** A piece of work for an agent. */
export interface Assignment extends Variation {
  /** One of the `team`. Without it, the leading agent does the work itself, in the plain loop. */
  agent?: string;
  input: string;
  images?: Image[];
  /** The agent sees the earlier tasks on the thread. */
  history?: boolean;
  /** The agent's text is streamed to the user, because it is the answer or a part of it. */
  stream?: boolean;
}

/** One call to the leading agent's model. Calls in the reply are not made. */
export interface Generation extends Pick<Variation, 'model' | 'sampling'> {
  system?: string;
  messages: readonly Message[];
  tools?: readonly ToolSpec[];
  outputSchema?: JsonObject;
  stream?: boolean;
}

/** Where a team stands in its task. */
export interface Place {
  roster: Roster;
  /** The leading agent, and those above it. */
  chain: readonly string[];
  grant: Grant;
  /** How many more times work may be handed down. */
  depth: number;
  assignment: Assignment;
}

/**
 * What a pattern works with. Each method is one recorded step under `key`, like `run.step`,
 * so resume, approvals, budgets and cancel apply to it.
 */
export class Team {
  /** The name of the leading agent. */
  readonly name: string;
  /** What the team was asked. */
  readonly input: string;
  readonly images: Image[] | undefined;
  /** @internal */
  readonly config: MemberConfig;
  /** @internal */
  readonly place: Place;
  readonly #generations: Generations;

  /** @internal */
  constructor(run: Run, place: Place) {
    this.name = place.chain.at(-1) as string;
    this.input = place.assignment.input;
    this.images = place.assignment.images;
    this.config = place.roster.configOf(this.name);
    this.place = place;
    this.#generations = new Generations(run, this.config.limits.steps);
  }

  /** The agents that work can be handed to. */
  get members(): { name: string; description: string }[] {
    return this.config.team.map((name) => {
      const { description, role, goal } = this.place.roster.configOf(name);
      return { name, description: description ?? [role, goal].filter(Boolean).join(': ') };
    });
  }

  /** The team's tools that the task's user could be allowed, for a model to see. */
  tools(run: Run): ToolSpec[] {
    const { roster, grant } = this.place;
    const offered = [...grant.tools.values()].filter(({ name }) => roster.gate.policy.offers(run.task, grant, name));
    taintByDescriptions(run, offered);
    return offered.map(specOf);
  }

  /** Has an agent do a piece of work, with no more than the team may do itself. A failure is a result, not an error. */
  delegate<S extends Schema>(
    run: Run,
    key: string,
    assignment: Assignment & { output: S },
  ): Promise<AgentMessage<Infer<S>>>;
  delegate(run: Run, key: string, assignment: Assignment): Promise<AgentMessage>;
  async delegate(run: Run, key: string, assignment: Assignment): Promise<AgentMessage<unknown>> {
    const { agent = this.name, input } = assignment;
    if (assignment.agent !== undefined && !this.config.team.includes(agent)) throw notAMember(agent, this);
    const result = await run.step(key, (step) => attempt(step, this, assignment), {
      input: [agent, input],
      pure: true,
    });
    return { id: run.branch(key).path, agent, input, ...result };
  }

  /** Calls one of the team's tools through the gate. The data is whole. */
  async call(run: Run, key: string, name: string, args: Json = {}): Promise<ToolResult> {
    const { roster, grant } = this.place;
    return roster.gate.result(await reserve(run, key, [name, args]), grant, name, args);
  }

  /** Asks the model once, as one of the leading agent's `limits.steps`. */
  async generate(run: Run, key: string, generation: Generation): Promise<Reply> {
    const { system = '', messages, tools = [], outputSchema, stream, model, sampling } = generation;
    const agent = leaderOf(this, { model, sampling, tools: [] });
    const question = { prompt: { system, tools }, messages, outputSchema, aside: asideOf(this, stream) };
    await run.step(key, () => this.#generations.admit(), { input: [system, messages] });
    return (await callModel(run.branch(key), agent, question)).reply;
  }

  /** Puts a question to a person. The task waits, holding nothing, once no other branch has work left. */
  async ask(run: Run, key: string, question: string): Promise<string> {
    return askQuestion(await reserve(run, key, question), question);
  }
}

/** Takes a key for a step of another kind, so that a resume with another input stops instead of using its result. */
async function reserve(run: Run, key: string, input: unknown): Promise<Run> {
  await run.step(key, () => null, { input });
  return run.branch(key);
}

function notAMember(agent: string, { name, config }: Team): ReachError {
  const hint = `Add it to the agent's \`team\`. ${didYouMean(agent, config.team)}`;
  return new ReachError({ code: 'unknown_agent', message: `"${agent}" is not in the team of "${name}".`, hint });
}
