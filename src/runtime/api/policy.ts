import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import type { Json } from '../../base/json.js';
import { didYouMean } from '../../base/nearest.js';
import { parse } from '../../config/parse.js';
import { authorise, type Evidence } from '../../gate/authorise.js';
import { callerOf, type Grant } from '../../gate/call.js';
import { leavesOf } from '../../gate/leaves.js';
import { Source, soughtUrl, soughtValue } from '../../gate/mention.js';
import type { Verdict } from '../../gate/policy.js';
import { ToolFailure } from '../../gate/tool.js';
import { checkCall, withProfile } from '../../gate/validate.js';
import type { Effect } from '../../journal/tool-result.js';
import { requestSchema } from '../request.js';
import { NO_AGENT } from '../tasks/programs.js';
import { standingOf } from '../wiring/gate.js';
import type { Parts } from '../wiring/parts.js';

const questionSchema = requestSchema
  .pick({ agent: true, user: true, roles: true, domains: true, context: true })
  .extend({
    tool: z.string(),
    args: (z.json() as z.ZodType<Json, Json>).default({}),
    /** As if the task had read untrusted content. */
    tainted: z.boolean().default(false),
    /** As if the user had said this. */
    input: z.string().default(''),
  });

/** What the gate would do with a call, and why. */
export interface Explanation extends Pick<Verdict, 'decision' | 'rule' | 'approvers' | 'sandbox'> {
  reason: string;
  effect?: Effect;
  /** Those of the user. */
  roles: string[];
}

/** `reach.policy`. */
export class PolicyView {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Decides a call as the gate would, without making it or recording anything. */
  async explain(question: z.input<typeof questionSchema>): Promise<Explanation> {
    const { gate, toolbox, store, files, secrets, project } = this.#parts;
    const {
      tool: name,
      args,
      tainted,
      input,
      agent,
      ...holder
    } = parse(questionSchema, question, 'the question', 'invalid_request');
    const roles = gate.policy.rolesOf(holder);
    await toolbox.refresh([name]);
    const grant = this.#grantOf(agent);
    const tool = grant.tools.get(name);
    if (!toolbox.tools.has(name)) {
      const hint = didYouMean(name, [...toolbox.tools.keys()]);
      throw new ReachError({ code: 'unknown_tool', message: `There is no tool "${name}".`, hint });
    }
    if (!tool) return { decision: 'deny', reason: `The agent "${grant.agent}" is not granted ${name}.`, roles };

    const profile = await store.profiles.get(holder.user);
    const caller = callerOf({ ...holder, id: '', project }, grant, (user) => files.workspaceOf(user));
    const call = await checkCall(tool, withProfile(args, tool, profile), grant, caller);
    if (call instanceof ToolFailure) throw new ReachError(call.error);

    const { instructions, trustsHost } = standingOf(this.#parts, grant);
    const words = new Source([input, instructions, ...leavesOf(profile)].join('\n'));
    const evidence: Evidence = {
      trustsHost,
      isTainted: async () => tainted,
      knowsUrl: async (url) => soughtUrl(url).standsIn(words),
      knowsValue: async (value) => soughtValue(value).standsIn(words),
    };
    const error = secrets.refusal(call);
    const verdict = await authorise(
      call,
      error ? { decision: 'deny', error } : gate.policy.decide(holder, call),
      evidence,
    );
    const { decision, rule, sandbox, approvers = gate.policy.config.approvals.approvers } = verdict;
    const { effect } = call;
    return {
      decision,
      rule,
      reason: reasonOf(verdict, effect),
      effect,
      roles,
      sandbox,
      ...(decision === 'ask' && { approvers }),
    };
  }

  /** With one agent, it is that one's. With several and none named, it is that of a direct call. */
  #grantOf(named: string | undefined): Grant {
    const { agents, toolbox } = this.#parts;
    if (named === undefined && agents.configs.size > 1) return { agent: NO_AGENT, tools: toolbox.tools };
    return agents.grantOf(agents.nameOf(named));
  }
}

function reasonOf(verdict: Verdict, effect: Effect): string {
  if (verdict.decision === 'deny') return verdict.error.message;
  if (verdict.decision === 'ask') return verdict.reason;
  return verdict.rule ? `${verdict.rule} allows it.` : `No rule forbids it, and a call whose effect is ${effect} runs.`;
}
