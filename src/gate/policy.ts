import type { Failure } from '../base/error.js';
import type { Submission } from '../journal/task.js';
import { SANDBOX_TIERS, type Tier } from '../sandbox/tiers.js';
import { agentsOf, type Call, type Grant } from './call.js';
import type { PolicyConfig, Rule } from './config.js';
import { fitsAny } from './pattern.js';
import { concerns, isUnconditional, matches, pins } from './rules.js';

/** A user, with any roles and domains that their request brought. */
export type Holder = Pick<Submission, 'user' | 'speaker' | 'roles' | 'domains'>;

/** What the gate is to do with a call, and the rule that says so, if one does. */
export type Verdict = {
  rule?: string;
  approvers?: string[];
  sandbox?: Tier;
  isBarred?: (resource: string) => boolean;
} & (
  | { decision: 'allow'; pinned?: boolean }
  | { decision: 'ask'; reason: string }
  | { decision: 'deny'; error: Failure }
);

const ALLOW: Verdict = { decision: 'allow' };
/** They only show more of what the user was already given, so no role needs to name them. */
const READS_ON = ['read_artifact', 'find_tools', 'call_tool'];
const FINAL = 'Do not try it again, or another way to the same effect. Tell the user what you could not do.';

/** Roles, domains and rules. What it says of a call depends on the config and the call alone. */
export class Policy {
  readonly config: PolicyConfig;
  readonly #rules: Rule[];
  readonly #domainsOf: (agent: string) => readonly string[];

  constructor(config: PolicyConfig, domainsOf: (agent: string) => readonly string[]) {
    this.config = config;
    this.#rules = config.rules.map((rule, position) => ({ name: `rules[${position}]`, ...rule }));
    this.#domainsOf = domainsOf;
  }

  /** The roles that a user holds. */
  rolesOf({ user: owner, speaker: user = owner, roles = [] }: Holder): string[] {
    const { users } = this.config;
    const held = Object.hasOwn(users, user) ? [...roles, ...(users[user] as string[])] : roles;
    return held.length > 0 ? held : ['default'];
  }

  /** Whether some call to a tool could be allowed, so that it is worth offering to a model. */
  offers(holder: Holder, grant: Grant, tool: string): boolean {
    if (this.#rules.length === 0) return this.#holdsTool(holder, tool);
    const forbids = (rule: Rule): boolean => rule.decision === 'deny' && isUnconditional(rule);
    return this.#holdsTool(holder, tool) && !this.#rulesFor(holder, grant, tool).some(forbids);
  }

  /** Whether the user, the agent and every agent above it hold a domain, or one that it lies within. */
  holdsDomain(holder: Holder, grant: Pick<Grant, 'agent' | 'parent'>, domain: string): boolean {
    const covers = (held: readonly string[]): boolean =>
      held.some((each) => fitsAny([each, `${each}/*`], domain)) && !domain.split('/').includes('..');
    const isOpen = !this.config.roles && !holder.domains;
    const userHolds = isOpen || covers([...(holder.domains ?? []), ...this.#granted(holder, 'domains')]);
    return userHolds && agentsOf(grant).every((agent) => covers(this.#domainsOf(agent)));
  }

  /** Deny wins over ask, and ask over allow. Where no rule matches, the call's effect decides. */
  decide(holder: Holder, call: Call): Verdict {
    const error = call.assessment.refusal ?? this.#lack(holder, call);
    if (error) return { decision: 'deny', error };
    if (this.#rules.length === 0) return byEffect(call);

    const concerned = this.#rulesFor(holder, call.grant, call.tool.name);
    const rules = concerned.filter((rule) => matches(rule, call));
    return {
      ...(byRule(call, rules) ?? byEffect(call)),
      isBarred: call.assessment.resources && barsOf(call, concerned, rules),
      approvers: rules.find((rule) => rule.approvers)?.approvers,
      sandbox: SANDBOX_TIERS.findLast((tier) => rules.some((rule) => rule.sandbox === tier)),
    };
  }

  #lack(holder: Holder, { tool, grant, assessment: { domain } }: Call): Failure | undefined {
    if (!this.#holdsTool(holder, tool.name)) {
      return { code: 'role_denied', message: `No role of this user grants ${tool.name}.`, hint: FINAL };
    }
    if (domain === undefined || this.holdsDomain(holder, grant, domain)) return undefined;
    const message = `The data domain "${domain}" is not held by both this agent and this user.`;
    return { code: 'domain_denied', message, hint: FINAL };
  }

  #holdsTool(holder: Holder, tool: string): boolean {
    return !this.config.roles || READS_ON.includes(tool) || fitsAny(this.#granted(holder, 'tools'), tool);
  }

  #granted(holder: Holder, what: 'tools' | 'domains'): string[] {
    return this.rolesOf(holder).flatMap((role) => this.config.roles?.[role]?.[what] ?? []);
  }

  #rulesFor(holder: Holder, grant: Grant, tool: string): Rule[] {
    const roles = this.rolesOf(holder);
    return this.#rules.filter((rule) => concerns(rule, tool, grant, roles));
  }
}

/** Tells the resources for which a call would have met one more rule that denies or asks, had it named them. */
function barsOf(call: Call, concerned: Rule[], met: Rule[]): Verdict['isBarred'] {
  const bars = concerned.filter(
    (rule) => rule.resource && (rule.decision ?? 'allow') !== 'allow' && !met.includes(rule),
  );
  if (bars.length === 0) return undefined;
  return (resource): boolean => {
    const naming = { ...call, assessment: { ...call.assessment, resources: [resource] } };
    return bars.some((rule) => matches(rule, naming));
  };
}

function byRule({ effect }: Call, rules: Rule[]): Verdict | undefined {
  const deny = rules.find(({ decision }) => decision === 'deny');
  if (deny) {
    const message = deny.reason ?? `The policy forbids this call (${deny.name}).`;
    return { decision: 'deny', rule: deny.name, error: { code: 'policy_denied', message, hint: FINAL } };
  }
  const ask = rules.find(({ decision }) => decision === 'ask');
  if (ask) return { decision: 'ask', rule: ask.name, reason: ask.reason ?? `The policy asks first (${ask.name}).` };

  const allowing = rules.filter(({ decision, command }) => decision === 'allow' && (effect !== 'dangerous' || command));
  const allow = allowing.find(pins) ?? allowing[0];
  return allow && { decision: 'allow', rule: allow.name, pinned: pins(allow) };
}

function byEffect({ tool, effect, assessment }: Call): Verdict {
  switch (effect) {
    case 'read':
    case 'write':
      return ALLOW;
    case 'external':
      return { decision: 'ask', reason: assessment.reason ?? `${tool.name} changes something outside the workspace.` };
    case 'dangerous':
      return { decision: 'ask', reason: assessment.reason ?? `${tool.name} can do harm that cannot be undone.` };
  }
}
