import { z } from 'zod';
import type { Run } from '../task/run.js';
import { plainText } from './message.js';
import { WORKER } from './prompts.js';
import type { MemberConfig } from './roster.js';
import type { Assignment, Team } from './team.js';

/** What a worker gives back. */
export const REPORT = z.object({
  summary: z.string(),
  evidence: z.array(z.object({ claim: z.string(), source: z.string() })),
  confidence: z.number().min(0).max(1),
});

/** A worker's report. One that could not be asked for its confidence has none. */
export type Report = Omit<z.output<typeof REPORT>, 'confidence'> & { confidence: number | null };

/** What came of one piece of work: a report, what went wrong, or both. */
export interface Finding<R = Report> {
  work: string;
  report?: R;
  problem?: string;
}

/** Has an agent do a piece of work and report on it. `schema` may ask for more than a report. */
export async function assign<More extends object = object>(
  run: Run,
  team: Team,
  work: string,
  assignment: Assignment,
  schema: z.ZodType<Report & More> = REPORT as never,
): Promise<Finding<Report & Partial<More>>> {
  const member = assignment.agent === undefined ? undefined : team.place.roster.configOf(assignment.agent);
  const output = member && hasOwnOutput(member) ? undefined : schema;
  // A team would pass these on to its planner and its reviewer, who write no reports.
  const instructions = output && !member?.pattern ? `${WORKER} ${assignment.instructions ?? ''}`.trim() : undefined;
  const message = await team.delegate(run, 'work', { ...assignment, instructions, output });
  if (message.status === 'failed') return { work, problem: message.failure.message };

  const report = schema.safeParse(message.output).data ?? REPORT.safeParse(message.output).data;
  const plain = { summary: plainText(message.output), evidence: [], confidence: null };
  return { work, report: (report ?? plain) as Report & Partial<More> };
}

/** An agent with a schema, a workflow, a pipeline or code of its own gives what it gives, which becomes the summary. */
function hasOwnOutput({ output, workflow, pattern }: MemberConfig): boolean {
  return Boolean(output || workflow) || pattern === 'pipeline' || typeof pattern === 'function';
}

/** The result of a second try. If it gave nothing, the first try's report is still worth having. */
export function revised(earlier: Finding, later: Finding): Finding {
  return { ...later, report: later.report ?? earlier.report };
}
