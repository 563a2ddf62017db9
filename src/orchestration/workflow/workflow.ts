import type { Json, JsonObject } from '../../base/json.js';
import { trust } from '../../gate/taint.js';
import type { Run } from '../../task/run.js';
import type { Team } from '../team.js';
import { graphOf } from './layout.js';
import { recall, remember } from './remembered.js';
import { type Definition, workflowSchema } from './schema.js';
import { Variables } from './variables.js';
import { walk } from './walk.js';

/** A workflow, with all the text that is written in it. */
type Kept = Definition & { words: string };

/** Parsed workflows by their artifacts, for each runtime. */
const definitions = new WeakMap<object, Map<string, Kept>>();

/** The workflow pattern: follows the agent's state machine, as it was when the task started. */
export async function workflow(run: Run, team: Team): Promise<Json> {
  const { nodes, variables: initial, remember: kept, words } = await definitionOf(run, team);
  // The URLs and values in a workflow are the operator's, so a call that uses one has not invented it.
  if (team.place.grant.tools.size > 0) trust(run.branch('words'), words);
  const graph = run.branch('graph');
  graph.recordOnce('graph.declared', graphOf(nodes));

  const recalled = await recall(run, team.name, kept);
  const variables = new Variables({ ...(initial as JsonObject), ...recalled }, graph.path, run.events);
  const output = await walk(run, nodes, {
    team,
    graph: graph.path,
    variables,
    values: [globalsOf(run, team)],
    halts: [run.branch('halt')],
    tally: { visits: 0 },
  });
  await remember(run, team.name, Object.fromEntries(kept.map((name) => [name, variables.get(name)])));
  return output;
}

/** The task keeps a copy of its workflow, so the file may change or go while the task waits. */
async function definitionOf(run: Run, { name, place: { roster } }: Team): Promise<Kept> {
  const id = await run.step('workflow', async (step) => step.keep(await roster.workflowOf(name)), { pure: true });
  const known = definitions.getOrInsertComputed(roster.gate, () => new Map<string, Kept>());
  if (!known.has(id)) known.set(id, parsed((await run.perform((step) => step.artifact(id))) as string));
  return known.get(id) as Kept;
}

function parsed(text: string): Kept {
  const words = new Set<string>();
  const written = JSON.parse(text, (_, value) => {
    if (typeof value === 'string' || typeof value === 'number') words.add(`${value}`);
    return value;
  });
  return { ...workflowSchema.parse(written), words: [...words].join('\n') };
}

function globalsOf({ task, events }: Run, { input }: Team): Map<string, Json> {
  const { id, user, thread = null, context = null } = task;
  const createdAt = new Date(events[0]?.at ?? 0).toISOString();
  return new Map(Object.entries({ input, context, task: { id, user, thread, createdAt } }));
}
