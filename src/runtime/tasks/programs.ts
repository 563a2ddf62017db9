import { type Agent, assembleAgent } from '../../agent/agent.js';
import { runAgent } from '../../agent/loop.js';
import { ReachError } from '../../base/error.js';
import { agentConfig } from '../../config/agent.js';
import { taint } from '../../gate/taint.js';
import type { Submission } from '../../journal/task.js';
import { isTeam } from '../../orchestration/config.js';
import type { Program } from '../../task/execution.js';
import { definitionChanged, type Run } from '../../task/run.js';
import type { Kit } from '../wiring/kit.js';
import type { Parts } from '../wiring/parts.js';
import { REVIEWER, reviewProgram } from './memory-review.js';

/** The name under which a direct tool call is recorded when it is not made as any agent. */
export const NO_AGENT = '(direct)';

/** The program that runs a task. It keeps the tools of `given`, or else those that there are now. */
export async function programFor(parts: Parts, submission: Submission, given?: Kit): Promise<Program> {
  if (submission.agent === REVIEWER) return reviewProgram(parts, submission);
  const kit = given ?? (await kitFor(parts, submission));
  checkNeeds(parts, kit, submission);
  if (submission.rollback) return (await import('./rollback.js')).rollbackProgram(parts);
  if (submission.call) return directCall(parts, kit, submission.agent, submission.call);

  const config = parts.agents.configOf(submission.agent);
  const agent = isTeam(config) ? undefined : agentOf(parts, kit, submission);
  const handover = config.onLimit === 'handover' ? { approvers: parts.config.policy.approvals.approvers } : undefined;
  return { budget: config.limits, handover, run: (run): Promise<unknown> => runTask(run, parts, kit, agent) };
}

function kitFor({ agents, toolbox }: Parts, { agent, call, skills }: Submission): Promise<Kit> {
  return agents.configs.has(agent) ? agents.kitFor(agent, skills) : toolbox.refresh(call ? [call.name] : []);
}

function agentOf({ agents }: Parts, kit: Kit, { agent, model, fork }: Submission): Agent {
  const instructions = fork?.instructions;
  return instructions === undefined
    ? agents.get(agent, model, kit)
    : assembleAgent({ ...agents.partsOf(agent, model, kit), instructions });
}

async function runTask(
  run: Run,
  { config, teams, gate, memory }: Parts,
  kit: Kit,
  agent: Agent | undefined,
): Promise<unknown> {
  const { task } = run;
  await gate.alerts.screen(run);
  const { beforeTask } = config.hooks;
  const change = beforeTask && (await run.step('before', ({ path }) => beforeTask({ task, agent: task.agent, path })));
  if (task.history) taint(run.branch('history'), 'the history that came with the request');
  const input = await memory.inputFor(run, change ? change.input : task.input);
  if (!agent) return teams.run(run, task.agent, input, kit);
  // The task began under a pattern or workflow that its agent no longer has.
  if (run.branch('definition').recorded('step.finished')) throw definitionChanged('definition');
  return runAgent(run, agent, input);
}

/** One tool call as a task of its own, so that it is recorded like any other. Its result is in its journal. */
function directCall({ agents, gate }: Parts, kit: Kit, agent: string, call: NonNullable<Submission['call']>): Program {
  const grant = agent === NO_AGENT ? { agent, tools: kit.tools } : agents.grantOf(agent, kit);
  return {
    budget: (agents.configs.get(agent) ?? agentConfig.parse({})).limits,
    run: async (run): Promise<string> => (await gate.call(run.branch('call'), grant, call)).path,
  };
}

function checkNeeds({ agents }: Parts, kit: Kit, { agent, needs }: Submission): void {
  const lacksAgent = agent !== NO_AGENT && !agents.configs.has(agent);
  const tool = needs.find((name) => !kit.meets(name));
  if (!lacksAgent && tool === undefined) return;
  throw new ReachError({
    code: 'cannot_resume',
    message: `This task needs ${lacksAgent ? `the agent "${agent}"` : `the tool "${tool}"`}, which is not defined here.`,
    hint: 'Resume it from the program or config that started it, or cancel it.',
  });
}
