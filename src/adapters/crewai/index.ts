import { ReachError } from '../../base/error.js';
import { type Project, WORKFLOW_FILE } from '../project.js';
import { Report, reasonOf } from '../report.js';
import { identifierOf } from '../spelling.js';
import type { ToolNames } from '../tool-names.js';
import { readClassic } from './classic.js';
import { type Crew, type Job, jobSchema, settingsSchema } from './crew.js';
import { findCrew } from './find.js';
import { readJsonc } from './jsonc.js';
import { Plan, type Worker } from './plan.js';
import { Team, understood } from './team.js';

/** Converts the crew in a folder. None of its Python is run. */
export async function convertCrew(folder: string, toolNames: ToolNames = {}): Promise<Project> {
  const report = new Report();
  const file = await findCrew(folder);
  const crew = /\.jsonc?$/.test(file) ? await readJsonc(file) : await readClassic(file, report);
  const settings = settingsOf(crew, report);
  const manager = settings.process === 'hierarchical' ? (settings.manager_agent ?? unused('manager', crew)) : undefined;
  const team = teamOf(crew, manager, new Team(report, toolNames), report);
  if (manager && settings.manager_llm) report.needModel(manager, settings.manager_llm);

  const plan = new Plan(settings.inputs);
  const agent = unused(identifierOf(settings.name), crew);
  const tools = new Set<string>();
  if (crew.tasks.size === 0) report.refuse(agent, `It has no tasks. Add them to ${crew.tasksFile}.`);
  for (const [key, written] of crew.tasks) {
    try {
      const job = understood(report, key, jobSchema, written);
      plan.add(key, job, workerOf(key, job, { crew, team, manager }));
      if (job.output_file) tools.add('write_file');
    } catch (error) {
      plan.addRefused(key, report.refuse(key, error));
    }
  }

  const members = Object.keys(team.agents);
  for (const name of members) for (const tool of team.agents[name]?.tools ?? []) tools.add(String(tool));
  const leader = { workflow: WORKFLOW_FILE, team: manager ? [manager] : members, tools: [...tools] };
  return { agent, agents: { [agent]: leader, ...team.agents }, workflow: { nodes: plan.finish() }, report };
}

function settingsOf({ settings, tasksFile }: Crew, report: Report): ReturnType<typeof settingsSchema.parse> {
  try {
    return understood(report, String(settings.name), settingsSchema, settings);
  } catch (error) {
    const message = `Cannot import the crew of ${tasksFile}: ${reasonOf(error)}`;
    throw new ReachError({ code: 'invalid_import', message, hint: 'Write that setting as a plain value.' });
  }
}

function teamOf(crew: Crew, manager: string | undefined, team: Team, report: Report): Team {
  for (const [name, written] of crew.agents) {
    try {
      team.add(name, written, manager !== undefined);
    } catch (error) {
      report.refuse(name, error);
    }
  }
  if (manager) {
    // With no `tools` of its own, a supervisor holds those of its team.
    const workers = Object.keys(team.agents).filter((name) => name !== manager);
    team.agents[manager] = { ...team.agents[manager], tools: undefined, pattern: 'supervisor', team: workers };
  }
  return team;
}

function workerOf(
  key: string,
  job: Job,
  { crew, team, manager }: { crew: Crew; team: Team; manager?: string },
): Worker {
  const names = Object.keys(team.agents).filter((name) => name !== manager);
  const agent = job.agent === undefined ? (names.length === 1 ? names[0] : undefined) : team.find(job.agent);
  if (manager && (agent || job.agent === undefined)) {
    for (const name of agent ? [agent] : names) team.toolsFor(key, name, job.tools);
    return { agent: manager, persona: '', assignee: agent };
  }
  if (agent) return { agent, persona: team.personaOf(agent), tools: team.toolsFor(key, agent, job.tools) };
  const cause = job.agent === undefined ? 'No agent is named for it.' : `Its agent "${job.agent}" is not known.`;
  throw new Error(`${cause} In ${crew.tasksFile}, give it an \`agent\` (${names.join(', ')}) and import again.`);
}

function unused(name: string, crew: Crew): string {
  return crew.agents.has(name) ? unused(`${name}_crew`, crew) : name;
}
