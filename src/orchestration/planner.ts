import { z } from 'zod';
import { excerpt } from '../base/text.js';
import type { Run } from '../task/run.js';
import { readArtifact } from '../tools/read-artifact.js';
import { consult } from './consult.js';
import { inOrder } from './dependencies.js';
import { brief, planner } from './prompts.js';
import type { Team } from './team.js';

/** One step of a plan. */
export interface PlanStep {
  id: string;
  goal: string;
  /** The member who does it. Otherwise the planning agent does. */
  agent?: string | null;
  tools: string[];
  expectedOutput: string;
  doneWhen: string;
  /** The steps whose results it needs. */
  after: string[];
}

const MOST_DRAFTED = 100;

/** Has the model make a plan, and gives its steps in an order that they can run in, merged down to the limit. */
export async function makePlan(run: Run, team: Team): Promise<PlanStep[]> {
  const { planSteps } = team.config.limits;
  const tools = team.tools(run).filter(({ name }) => name !== readArtifact.name);
  const input = brief({
    Task: team.input,
    Tools: tools.map(({ name, description }) => `${name}: ${excerpt(description, 200)}`),
    'Members, for "agent" (null for yourself)': team.members,
  });
  const output = planSchema(
    tools.map(({ name }) => name),
    team.config.team,
  );
  const draft = await consult(run, team, 'planner', { instructions: planner(planSteps), input, output });
  // Recorded, so that a limit that changes cannot put another step in the place of one that has begun.
  return run.step('plan', () => merged(inOrder(draft.steps).ordered, planSteps));
}

/** A plan that cannot run goes back to the planner, like any answer that does not fit. */
function planSchema(tools: string[], members: readonly string[]): z.ZodType<{ steps: PlanStep[] }> {
  const unknownTool = ({ input }: { input?: unknown }): string => `there is no tool ${JSON.stringify(input)}`;
  const tool =
    tools.length > 0 ? z.enum(tools, { error: unknownTool }) : z.string().refine(() => false, { error: unknownTool });
  const step = z.object({
    id: z.string().min(1),
    goal: z.string().min(1),
    ...(members.length > 0 && { agent: z.enum(members).nullable() }),
    tools: z.array(tool),
    expectedOutput: z.string(),
    doneWhen: z.string(),
    after: z.array(z.string()),
  }) as z.ZodType<PlanStep>;
  // Small models list each step as its own dependency, and do so again when told. That orders nothing, so it is dropped.
  const tidied = step.transform((drafted) => ({ ...drafted, after: drafted.after.filter((id) => id !== drafted.id) }));
  return z.object({ steps: z.array(tidied).min(1) }).superRefine(({ steps }, context) => {
    const message = flawOf(steps);
    if (message) context.addIssue({ code: 'custom', message });
  });
}

function flawOf(steps: PlanStep[]): string | undefined {
  if (steps.length > MOST_DRAFTED) return 'it has far too many steps';
  const ids = steps.map(({ id }) => id);
  const repeated = ids.find((id, at) => ids.indexOf(id) !== at);
  if (repeated !== undefined) return `two steps have the id "${repeated}"`;
  const unknown = steps.flatMap(({ after }) => after).find((id) => !ids.includes(id));
  if (unknown !== undefined) return `"after" names "${unknown}", which is not the id of a step`;
  const stuck = inOrder(steps).stuck.map(({ id }) => id);
  return stuck.length > 0 ? `there is a cycle among the steps ${stuck.join(', ')}` : undefined;
}

/** Joining neighbours in running order can never make a cycle. The shortest pair with one agent goes first. */
function merged(steps: PlanStep[], most: number): PlanStep[] {
  if (steps.length <= most) return steps;
  const pairs = steps.slice(1).map((second, at) => ({ first: steps[at] as PlanStep, second }));
  const length = ({ first, second }: (typeof pairs)[number]): number => first.goal.length + second.goal.length;
  const alike = pairs.filter(({ first, second }) => first.agent === second.agent);
  const { first, second } = (alike.length > 0 ? alike : pairs).reduce((a, b) => (length(b) < length(a) ? b : a));

  const rest = steps.filter((step) => step !== second).map((step) => (step === first ? joined(first, second) : step));
  const relinked = rest.map((step) => {
    const after = new Set(step.after.map((id) => (id === second.id ? first.id : id)));
    return { ...step, after: [...after].filter((id) => id !== step.id) };
  });
  return merged(relinked, most);
}

function joined(first: PlanStep, second: PlanStep): PlanStep {
  return {
    id: first.id,
    goal: `${first.goal}\n${second.goal}`,
    agent: first.agent === second.agent ? first.agent : null,
    tools: [...new Set([...first.tools, ...second.tools])],
    expectedOutput: `${first.expectedOutput}\n${second.expectedOutput}`,
    doneWhen: `${first.doneWhen}\n${second.doneWhen}`,
    after: [...first.after, ...second.after],
  };
}
