import type { Agent } from '../agent/agent.js';
import { runAgent } from '../agent/loop.js';
import { type Grant, narrowGrant } from '../gate/call.js';
import { definitionChanged, type Run } from '../task/run.js';
import { readArtifact } from '../tools/read-artifact.js';
import { anomaly } from './anomaly.js';
import { isTeam } from './config.js';
import { withinDeadline } from './deadline.js';
import { contained, type Result } from './message.js';
import type { Roster, Variation } from './roster.js';
import { runTeam } from './run-team.js';
import type { Assignment, Team } from './team.js';

/** The body of a `delegate` step: an agent's work, within its deadline, with its failure as a result. */
export async function attempt(run: Run, team: Team, assignment: Assignment): Promise<Result<unknown>> {
  const { agent = team.name, input } = assignment;
  const started = run.recordOnce('agent.started', { agent, from: team.name, input });
  if (started.agent !== agent || started.input !== input) throw definitionChanged(run.path);

  const own = agent === team.name ? Number.POSITIVE_INFINITY : team.place.roster.configOf(agent).limits.seconds;
  const seconds = Math.min(team.config.limits.workerSeconds, own);
  try {
    const output = await withinDeadline(run, started, seconds, (inner) => work(inner, team, assignment));
    return { status: 'completed', output };
  } catch (error) {
    run.signal.throwIfAborted();
    return { status: 'failed', output: null, failure: contained(error) };
  }
}

/** The leading agent in the plain loop. What its team was told holds for it too. */
export function leaderOf({ place }: Team, variation: Variation): Agent {
  const above = place.assignment;
  return agentOf(place.roster, limited(place.grant, variation.tools), {
    instructions: [above.instructions, variation.instructions].filter(Boolean).join('\n\n'),
    output: variation.output,
    model: variation.model ?? above.model,
    sampling: { ...above.sampling, ...variation.sampling },
  });
}

/** Text reaches the user only if every agent above streams too. */
export function asideOf({ place }: Team, stream: boolean | undefined): true | undefined {
  return stream && place.assignment.stream ? undefined : true;
}

async function work(run: Run, team: Team, assignment: Assignment): Promise<unknown> {
  const { agent: name, input: text, images, history, stream } = assignment;
  const input = { text, images, history, aside: asideOf(team, stream) };
  if (name === undefined) return runAgent(run, leaderOf(team, assignment), input);

  const { roster, chain: above, depth } = team.place;
  const chain = [...above, name];
  if (above.includes(name)) throw anomaly(run, 'wait_cycle', `${name} would wait for itself: ${chain.join(' → ')}.`);
  if (depth === 0) throw anomaly(run, 'too_deep', `Work may not be handed down this far: ${chain.join(' → ')}.`);

  const config = roster.configOf(name);
  const grant = limited(narrowGrant(roster.grantOf(name), team.place.grant), assignment.tools);
  const given = { ...assignment, output: assignment.output ?? config.output, stream: !input.aside };
  if (isTeam(config)) {
    return runTeam(run, { roster, chain, grant, depth: Math.min(depth - 1, config.limits.depth), assignment: given });
  }
  if (run.branch('definition').recorded('step.finished')) throw definitionChanged(run.path);
  return runAgent(run, agentOf(roster, grant, given), input);
}

function agentOf(roster: Roster, grant: Grant, variation: Variation): Agent {
  return { ...roster.agent(grant.agent, { ...variation, tools: [...grant.tools.keys()] }), grant };
}

function limited(grant: Grant, names: readonly string[] | undefined): Grant {
  if (!names) return grant;
  // Any tool's result may be too long to show at once.
  const kept = names.length > 0 ? [...names, readArtifact.name] : names;
  return { ...grant, tools: new Map([...grant.tools].filter(([name]) => kept.includes(name))) };
}
