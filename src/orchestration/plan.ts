import { z } from 'zod';
import type { Graph } from '../journal/team-events.js';
import type { Run } from '../task/run.js';
import { conclude } from './conclude.js';
import { makePlan, type PlanStep } from './planner.js';
import { brief, REVIEWER } from './prompts.js';
import { assign, type Finding, revised } from './report.js';
import type { Team } from './team.js';

const VERDICT = z.object({ accepted: z.boolean(), feedback: z.string() });

/** Plan, execute, verify, report. Each step starts as soon as those that it needs are done. */
export async function plan(run: Run, team: Team): Promise<unknown> {
  const steps = await makePlan(run, team);
  const graph = run.branch('graph');
  graph.recordOnce('graph.declared', graphOf(steps));

  const findings = new Map<string, Promise<Finding>>();
  const take = async (step: PlanStep, node: Run): Promise<Finding> => {
    const needed = await Promise.all(step.after.map((id) => findings.get(id) as Promise<Finding>));
    if (needed.some(({ problem }) => problem))
      return { work: step.goal, problem: 'Not run: it needs a step that failed.' };

    const place = { graph: graph.path, node: step.id };
    node.recordOnce('node.started', place);
    const finding = await execute(node, team, step, needed);
    const failure =
      finding.problem === undefined ? undefined : { code: 'step_not_done', message: finding.problem, hint: '' };
    node.recordOnce('node.finished', { ...place, failure });
    return finding;
  };
  // A step is keyed by its place, since its id is the model's to choose.
  for (const [at, step] of steps.entries()) findings.set(step.id, take(step, run.branch(`step/${at + 1}`)));
  return conclude(run, team, await Promise.all(findings.values()));
}

/** Does a step and has it reviewed, until it is accepted or may not be sent back again. */
async function execute(run: Run, team: Team, step: PlanStep, needed: Finding[]): Promise<Finding> {
  const criteria = { 'Your step': step.goal, 'Expected output': step.expectedOutput, 'Done when': step.doneWhen };
  let finding: Finding = { work: step.goal };
  let feedback: string | undefined;

  for (let attempt = 0; attempt <= team.config.limits.revisions; attempt++) {
    const branch = run.branch(`${attempt + 1}`);
    const again = { 'Your earlier report': finding.report, 'It was sent back because': feedback };
    const input = brief({ 'The whole task': team.input, 'Results of earlier steps': needed, ...criteria, ...again });
    // A member knows its own tools better than the planner does.
    const worker = step.agent ? { agent: step.agent } : { tools: step.tools };
    finding = revised(finding, await assign(branch, team, step.goal, { ...worker, input }));
    if (finding.problem) return finding;

    const report = brief({ ...criteria, Report: finding.report });
    const review = await team.delegate(branch, 'review', {
      instructions: REVIEWER,
      input: report,
      tools: [],
      output: VERDICT,
    });
    if (review.status === 'failed') return { ...finding, problem: `Not reviewed: ${review.failure.message}` };
    if (review.output.accepted) return finding;
    feedback = review.output.feedback;
  }
  return { ...finding, problem: `Not accepted: ${feedback}` };
}

function graphOf(steps: PlanStep[]): Graph {
  return {
    nodes: steps.map(({ id, goal }) => ({ id, kind: 'subtask', label: goal })),
    edges: steps.flatMap(({ id, after }) => after.map((from) => ({ from, to: id }))),
  };
}
