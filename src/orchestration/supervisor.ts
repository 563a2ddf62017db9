import { z } from 'zod';
import type { Run } from '../task/run.js';
import { anomaly } from './anomaly.js';
import { conclude } from './conclude.js';
import { consult } from './consult.js';
import { brief, SUPERVISOR } from './prompts.js';
import { assign, type Finding, revised } from './report.js';
import type { Team } from './team.js';

interface Job {
  /** From 1, as the supervisor names it. */
  number: number;
  agent: string;
  task: string;
  tries: number;
  finding: Finding;
}

/** In each round the supervisor hands out jobs, which run at once, and sends back those that fall short. */
export async function supervisor(run: Run, team: Team): Promise<unknown> {
  const { steps: rounds } = team.config.limits;
  const jobs: Job[] = [];
  const findings = (): Finding[] => jobs.map(({ finding }) => finding);

  for (let round = 1; round <= rounds; round++) {
    const orders = await decide(run, `round/${round}`, team, jobs);
    if (orders.assign.length + orders.sendBack.length === 0) return conclude(run, team, findings());

    const fresh = orders.assign.map(({ agent, task }, at) => {
      return { number: jobs.length + at + 1, agent, task, tries: 0, finding: { work: `${agent}: ${task}` } };
    });
    jobs.push(...fresh);
    await Promise.all([
      ...fresh.map((job) => tryJob(run, team, job)),
      ...orders.sendBack.map(({ job, feedback }) => tryJob(run, team, jobs[job - 1] as Job, feedback)),
    ]);
  }
  const { message } = anomaly(run, 'stalled', `${team.name} was still handing out work after ${rounds} rounds.`);
  return conclude(run, team, [...findings(), { work: team.name, problem: message }]);
}

async function tryJob(run: Run, team: Team, job: Job, feedback?: string): Promise<void> {
  const { agent, task, finding } = job;
  const again = { Task: task, 'Your earlier report': finding.report, 'It was sent back because': feedback };
  const input = feedback === undefined ? task : brief(again);
  const branch = run.branch(`job/${job.number}/${++job.tries}`);
  job.finding = revised(finding, await assign(branch, team, finding.work, { agent, input }));
}

type Orders = { assign: { agent: string; task: string }[]; sendBack: { job: number; feedback: string }[] };

async function decide(run: Run, key: string, team: Team, jobs: Job[]): Promise<Orders> {
  const sofar = jobs.map(({ number, finding }) => ({ job: number, ...finding }));
  const input = brief({ Task: team.input, Members: team.members, 'Jobs so far': sofar });
  return consult(run, team, key, { instructions: SUPERVISOR, input, output: ordersSchema(team, jobs) });
}

/** Orders beyond the limits go back to the supervisor, like any answer that does not fit. */
function ordersSchema({ config }: Team, jobs: Job[]): z.ZodType<Orders> {
  const { assignments, revisions } = config.limits;
  const left = assignments - jobs.length;
  const job = z
    .int()
    .refine((number) => jobs[number - 1] !== undefined, 'there is no such job')
    .refine((number) => (jobs[number - 1]?.tries ?? 0) <= revisions, 'that job cannot be sent back again');
  return z.object({
    assign: z
      .array(z.object({ agent: z.enum(config.team), task: z.string().min(1) }))
      .refine((orders) => orders.length <= left, `only ${left} more jobs can be assigned`),
    sendBack: z
      .array(z.object({ job, feedback: z.string() }))
      .refine((orders) => new Set(orders.map((order) => order.job)).size === orders.length, 'name each job once'),
  });
}
