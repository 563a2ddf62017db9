import { ReachError } from '../base/error.js';
import { toJson } from '../base/json.js';
import { checkerOf } from '../gate/schema.js';
import { definitionChanged, type Run } from '../task/run.js';
import { blackboard } from './blackboard.js';
import type { PatternName } from './config.js';
import { pipeline } from './pipeline.js';
import { plan } from './plan.js';
import { supervisor } from './supervisor.js';
import { type Pattern, type Place, Team } from './team.js';

const PATTERNS: Record<PatternName, Pattern> = { plan, supervisor, pipeline, blackboard };

/** Runs an agent that has a pattern or a workflow. */
export async function runTeam(run: Run, place: Place): Promise<unknown> {
  const team = new Team(run, place);
  const { pattern = 'workflow', team: members } = team.config;
  if (run.branch('input').recorded('message.added')) throw definitionChanged(run.path);
  // A workflow keeps a copy of itself, and goes on under that.
  const shape = typeof pattern === 'function' ? 'code' : pattern === 'workflow' ? pattern : [pattern, members];
  await run.step('definition', () => null, { input: shape });

  if (typeof pattern === 'function') return checked(await pattern(run, team), team);
  if (pattern !== 'workflow') return PATTERNS[pattern](run, team);
  // Only a workflow needs the expression parser.
  const { workflow } = await import('./workflow/workflow.js');
  return checked(await workflow(run, team), team);
}

/** The built-in patterns hand the schema to the agent that answers. Nothing has held other outputs to it yet. */
async function checked(output: unknown, { name, place }: Team): Promise<unknown> {
  const schema = place.assignment.output;
  if (!schema) return output;
  const result = await checkerOf(schema, `the output of the agent "${name}"`).check(toJson(output));
  if (result.problems === undefined) return result.value;
  const message = `The output of "${name}" does not fit its schema: ${result.problems}.`;
  throw new ReachError({ code: 'invalid_output', message, hint: "Change what it gives, or the agent's `output`." });
}
