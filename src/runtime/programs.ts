import { type Agent, assembleAgent } from '../agent/agent.js';
import { runAgent } from '../agent/loop.js';
import { ReachError } from '../base/error.js';
import { agentConfig } from '../config/agent.js';
import { taint } from '../gate/taint.js';
import type { Submission } from '../journal/task.js';
import { isTeam } from '../orchestration/config.js';
import type { Program } from '../task/execution.js';
import { definitionChanged, type Run } from '../task/run.js';
import { REVIEWER, reviewProgram } from './memory-review.js';
import type { Parts } from './parts.js';
import { rollbackProgram } from './rollback.js';

/** The name under which a direct tool call is recorded when it is not made as any agent. */
export const NO_AGENT = '(direct)';

/** The program that runs a task. */
export function programFor(parts: Parts, submission: Submission): Program {
  if (submission.agent === REVIEWER) return reviewProgram(parts, submission);
  checkNeeds(parts, submission);
  if (submission.rollback) return rollbackProgram(parts);
  if (submission.call) return directCall(parts, submission.agent, submission.call);

  const config = parts.agents.configOf(submission.agent);
  const agent = isTeam(config) ? undefined : agentOf(parts, submission);
  const handover = config.onLimit === 'handover' ? { approvers: parts.config.policy.approvals.approvers } : undefined;
  return { budget: config.limits, handover, run: (run): Promise<unknown> => runTask(run, parts, agent) };
}

function agentOf({ agents }: Parts, { agent, model, fork }: Submission): Agent {
  const instructions = fork?.instructions;
  return instructions === undefined
    ? agents.get(agent, model)
    : assembleAgent({ ...agents.partsOf(agent, model), instructions });
}

async function runTask(run: Run, { config, teams, gate, memory }: Parts, agent: Agent | undefined): Promise<unknown> {
  const { task } = run;
  await gate.alerts.screen(run);
  const { beforeTask } = config.hooks;
  const change = beforeTask && (await run.step('before', ({ path }) => beforeTask({ task, agent: task.agent, path })));
  if (task.history) taint(run.branch('history'), 'the history that came with the request');
  const input = await memory.inputFor(run, change ? change.input : task.input);
  if (!agent) return teams.run(run, task.agent, input);
  // The task began under a pattern or workflow that its agent no longer has.
  if (run.branch('definition').recorded('step.finished')) throw definitionChanged('definition');
  return runAgent(run, agent, input);
}

/** One tool call as a task of its own, so that it is recorded like any other. Its result is in its journal. */
function directCall({ agents, toolbox, gate }: Parts, agent: string, call: NonNullable<Submission['call']>): Program {
  const tools = agent === NO_AGENT ? toolbox.tools : new Map(agents.toolsOf(agent).map((tool) => [tool.name, tool]));
  return {
    budget: (agents.configs.get(agent) ?? agentConfig.parse({})).limits,
    run: async (run): Promise<string> => (await gate.call(run.branch('call'), { agent, tools }, call)).path,
  };
}

function checkNeeds({ agents, toolbox }: Parts, { agent, needs }: Submission): void {
  const lacksAgent = agent !== NO_AGENT && !agents.configs.has(agent);
  const tool = needs.find((name) => !toolbox.tools.has(name));
  if (!lacksAgent && tool === undefined) return;
  throw new ReachError({
    code: 'cannot_resume',
    message: `This task needs ${lacksAgent ? `the agent "${agent}"` : `the tool "${tool}"`}, which is not defined here.`,
    hint: 'Resume it from the program or config that started it, or cancel it.',
  });
}
