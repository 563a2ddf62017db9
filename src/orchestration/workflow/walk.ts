import { type Failure, ReachError } from '../../base/error.js';
import { isJsonObject, type Json } from '../../base/json.js';
import type { Run } from '../../task/run.js';
import { plainText } from '../message.js';
import { layoutOf, type Stage } from './layout.js';
import type { Node } from './node.js';
import { type Frame, visitNode } from './visit.js';

/**
 * Runs the nodes of a workflow or body, and gives its output. A node runs if an edge to it was taken, once every node
 * that leads to it has run or been passed over. After a failure that no edge catches, the nodes under way finish and
 * no other starts.
 */
export async function walk(run: Run, nodes: Record<string, Node>, outer: Frame): Promise<Json> {
  const { entry, stages } = layoutOf(nodes);
  const frame: Frame = { ...outer, values: [new Map(), ...outer.values] };
  const reached = new Set([entry]);
  const visits = new Map<string, number>();
  const outputs = new Map<string, Json>();
  let failure: Failure | undefined;

  const step = async (id: string): Promise<string[]> => {
    const node = nodes[id] as Node;
    const count = (visits.get(id) ?? 0) + 1;
    visits.set(id, count);
    const outcome = await visitNode(run.branch(`node/${id}/${count}`), { id, node, count }, frame);
    failure ??= outcome.halt;
    if (node.kind === 'end' && outcome.output !== undefined) outputs.set(id, outcome.output);
    for (const target of outcome.next) reached.add(target);
    return outcome.next;
  };

  // A cycle is a plain state machine: one node at a time, for as long as an edge leads back into it.
  const runStage = async ({ ids }: Stage): Promise<void> => {
    for (let id of ids.filter((each) => reached.has(each)) as (string | undefined)[]) {
      while (id !== undefined) id = (await step(id)).find((target) => ids.includes(target));
    }
  };

  const over = new Map<Stage, Promise<void>>();
  for (const stage of stages) {
    const ready = Promise.all(stage.after.map((earlier) => over.get(earlier)));
    over.set(
      stage,
      ready.then(() => runStage(stage)),
    );
  }
  await Promise.all(over.values());
  if (failure) throw new ReachError(failure);
  return together(Object.keys(nodes).flatMap((id) => (outputs.has(id) ? [outputs.get(id) as Json] : [])));
}

/** Parallel branches may each reach an end. */
function together(outputs: Json[]): Json {
  const given = outputs.filter((output) => output !== null);
  if (given.length <= 1) return given[0] ?? null;
  return given.every(isJsonObject)
    ? Object.fromEntries(given.flatMap(Object.entries))
    : given.map(plainText).join('\n\n');
}
