import { z } from 'zod';
import type { Pattern } from './team.js';
import type { WorkflowOptions } from './workflow/schema.js';

// Every runtime loads this file, so it imports only types from the rest of the folder.

const count = z.number().int().positive();
const PATTERNS = ['plan', 'supervisor', 'pipeline', 'blackboard'] as const;

/** The name of a built-in pattern. */
export type PatternName = (typeof PATTERNS)[number];

const pattern = z.custom<PatternName | Pattern>(
  (value) => typeof value === 'function' || PATTERNS.includes(value as PatternName),
  `Expected one of ${PATTERNS.join(', ')}, or a function`,
);

const workflow = z.custom<string | WorkflowOptions>(
  (value) => Boolean(value) && ['string', 'object'].includes(typeof value),
  'Expected the path of a workflow file, or a workflow',
);

/** The keys of an agent that say who it is and how it works with others. */
export const teamConfig = z.strictObject({
  role: z.string().optional(),
  goal: z.string().optional(),
  backstory: z.string().optional(),
  /** How the agent goes about a task, in place of the plain loop. */
  pattern: pattern.optional(),
  /** A state machine that the agent follows: the path of its file, or the workflow itself. */
  workflow: workflow.optional(),
  /** The agents that a pattern or workflow may hand work to. */
  team: z.array(z.string()).readonly().default([]),
});

/** The keys of an agent's `limits` that bind its team. */
export const teamLimits = z.strictObject({
  /** How many times work may be handed down from this agent. */
  depth: count.default(2),
  /** How many times one piece of work may be sent back. */
  revisions: z.number().int().nonnegative().default(2),
  planSteps: count.default(5),
  /** Pieces of work that a supervisor hands out, or that a blackboard holds. */
  assignments: count.default(500),
  /** The deadline of one piece of work, with all that it hands on. Waiting for a person does not count. */
  workerSeconds: z.number().positive().default(1800),
});

/** An agent's config, as far as teams care. */
export type TeamConfig = z.output<typeof teamConfig>;

/** The limits that bind a team. */
export type TeamLimits = z.output<typeof teamLimits>;

/** The `tools` of an agent that states none, told from an empty list by identity. A team then holds its members'. */
export const UNSTATED: readonly never[] = Object.freeze([]);

/** Whether an agent follows a pattern or a workflow, and not the plain loop. */
export function isTeam({ pattern, workflow }: TeamConfig): boolean {
  return pattern !== undefined || workflow !== undefined;
}

/** Refuses keys that do not go together. */
export function checkTeam({ value, issues }: z.core.ParsePayload<TeamConfig>): void {
  const refuse = (key: string, message: string): unknown =>
    issues.push({ code: 'custom', path: [key], message, input: value });
  const needsMembers = typeof value.pattern === 'string' && value.pattern !== 'plan';
  if (value.pattern && value.workflow) refuse('workflow', 'an agent has a pattern or a workflow, not both');
  if (needsMembers && value.team.length === 0) refuse('pattern', `a ${value.pattern} needs a "team" of agents`);
  if (!isTeam(value) && value.team.length > 0) refuse('team', 'a team needs a "pattern" or a "workflow"');
}

/** Refuses a team that names an agent which does not exist. */
export function checkMembers({ value, issues }: z.core.ParsePayload<Record<string, TeamConfig>>): void {
  const names = Object.keys(value);
  for (const [name, { team }] of Object.entries(value)) {
    const at = team.findIndex((member) => !names.includes(member));
    if (at < 0) continue;
    const message = `there is no agent "${team[at]}" among ${names.join(', ')}`;
    issues.push({ code: 'custom', path: [name, 'team', at], message, input: value });
  }
}

/** An agent's instructions, after its role, goal and backstory. */
export function personaOf({ role, goal, backstory, instructions }: TeamConfig & { instructions: string }): string {
  const lines = [
    role && `Your role: ${role}`,
    goal && `Your goal: ${goal}`,
    backstory && `Your background: ${backstory}`,
  ];
  const persona = lines.map((line) => line?.trim()).filter(Boolean);
  return [persona.join('\n'), instructions].filter(Boolean).join('\n\n');
}
