import { didYouMean } from '../../base/nearest.js';
import { Formula } from './expression.js';
import { layoutOf, targetsOf, upstreamOf } from './layout.js';
import type { Node } from './node.js';
import { type Definition, edgesOf, exitsOf, kindOf } from './schema.js';

/** Something wrong with a workflow, and where it is written. */
export interface Fault {
  path: PropertyKey[];
  message: string;
  hint: string;
}

/** What the workflow's agent has. A file that is checked on its own may name anything. */
export interface Means {
  /** Absent while they are not yet known. */
  tools?: string[];
  team: readonly string[];
}

interface Scope {
  path: PropertyKey[];
  /** The names that are known throughout. */
  names: string[];
  variables: string[];
  /** Every name that is taken so far. */
  taken: Set<string>;
  means?: Means;
}

type Nodes = Record<string, Node>;

const GLOBALS = ['input', 'context', 'task'];

/** Finds what is wrong with a workflow that fits its schema. Take only the first: later checks rely on earlier ones. */
export function* faultsOf({ nodes, variables, remember }: Definition, means?: Means): Generator<Fault> {
  const declared = Object.keys(variables);
  const taken = new Set([...GLOBALS, 'index', 'last']);
  for (const name of declared) yield* claim(name, ['variables', name], taken);
  for (const name of remember) if (!declared.includes(name)) yield unknownVariable(name, ['remember'], declared);
  yield* graphFaults(nodes, { path: ['nodes'], names: [...GLOBALS, ...declared], variables: declared, taken, means });
}

function* graphFaults(nodes: Nodes, scope: Scope): Generator<Fault> {
  for (const id of Object.keys(nodes)) yield* claim(id, [...scope.path, id], scope.taken);
  yield* edgeFaults(nodes, scope.path);
  yield* routeFaults(nodes, scope.path);

  const { upstream } = layoutOf(nodes);
  for (const [id, node] of Object.entries(nodes)) {
    const path = [...scope.path, id];
    const names = [...scope.names, ...(upstream.get(id) as Set<string>)];
    const locals = kindOf(node).locals?.(node) ?? [];
    const { nodes: body, set, until, ...rest } = node as Node & { until?: Formula };
    yield* nameFaults(rest, path, names, scope.taken);
    yield* nameFaults({ set }, path, [...names, id], scope.taken);
    yield* nameFaults({ until }, path, [...names, ...locals], scope.taken);
    for (const name of Object.keys(set)) {
      if (!scope.variables.includes(name)) yield unknownVariable(name, [...path, 'set', name], scope.variables);
    }
    if (scope.means) yield* needFaults(node, path, scope.means);
    if (body) yield* graphFaults(body, { ...scope, path: [...path, 'nodes'], names: [...names, ...locals] });
  }
}

function* claim(name: string, path: PropertyKey[], taken: Set<string>): Generator<Fault> {
  if (taken.has(name))
    yield { path, message: `the name "${name}" is taken.`, hint: 'Give each node and variable its own.' };
  taken.add(name);
}

function* edgeFaults(nodes: Nodes, path: PropertyKey[]): Generator<Fault> {
  for (const [id, node] of Object.entries(nodes)) {
    if (exitsOf(node).length === 0) {
      const hint = 'Name the node that follows it, or write `next: []` if its branch stops there.';
      yield { path: [...path, id], message: `the node "${id}" has no "next".`, hint };
    }
    for (const edge of edgesOf(node)) {
      const missing = edge.to.find((target) => !Object.hasOwn(nodes, target));
      if (missing === undefined) continue;
      const message = `"${id}" leads to "${missing}", which is not a node beside it.`;
      yield { path: [...path, id, ...edge.path], message, hint: didYouMean(missing, Object.keys(nodes)) };
    }
  }
}

function* routeFaults(nodes: Nodes, path: PropertyKey[]): Generator<Fault> {
  const { entry, upstream } = layoutOf(nodes);
  // A node that has had all its visits fails, so its error edge is no way out of a cycle unless it leaves it.
  const unbounded = upstreamOf(nodes, (node) => (node.visits ? (node.onError ?? []) : targetsOf(node)));
  for (const [id, node] of Object.entries(nodes)) {
    const fault = (message: string, hint: string): Fault => ({ path: [...path, id], message, hint });
    const above = upstream.get(id) as Set<string>;
    if (id !== entry && !above.has(entry)) {
      yield fault(`the node "${id}" cannot be reached from "${entry}".`, 'Lead an edge to it, or remove it.');
    }
    if (unbounded.get(id)?.has(id)) {
      const hint =
        'Give one node in the cycle `visits`, the most times that it may run, and no `onError` into the cycle.';
      yield fault(`"${id}" is in a cycle that has no bound.`, hint);
    }
    if (edgesOf(node).some(({ to }) => to.filter((target) => target === id || above.has(target)).length > 1)) {
      yield fault(`"${id}" starts parallel branches within a cycle.`, 'Put them in the body of a `loop` node.');
    }
  }
}

function* nameFaults(value: unknown, path: PropertyKey[], names: string[], taken: Set<string>): Generator<Fault> {
  if (value instanceof Formula) {
    const name = [...value.names].find((read) => !names.includes(read));
    if (name === undefined) return;
    const hint = 'A node can read only the nodes that lead to it. Add an edge, or pass the value in a variable.';
    yield taken.has(name)
      ? { path, message: `"${name}" has no value here.`, hint }
      : unknownVariable(name, path, names);
  } else if (typeof value === 'object' && value !== null) {
    for (const [key, part] of Object.entries(value)) yield* nameFaults(part, [...path, key], names, taken);
  }
}

function* needFaults(node: Node, path: PropertyKey[], means: Means): Generator<Fault> {
  const { tools = {}, agent } = kindOf(node).needs?.(node) ?? {};
  for (const [key, names] of Object.entries(tools)) {
    const tool = names?.find((name) => means.tools?.includes(name) === false);
    if (tool === undefined) continue;
    const hint = `Add it to the agent's \`tools\`. ${didYouMean(tool, means.tools ?? [])}`;
    yield { path: [...path, key], message: `the workflow's agent has no tool "${tool}".`, hint };
  }
  if (agent === undefined || means.team.includes(agent)) return;
  const hint = `Add it to the agent's \`team\`. ${didYouMean(agent, means.team)}`;
  yield { path: [...path, 'agent'], message: `"${agent}" is not in the team of the workflow's agent.`, hint };
}

function unknownVariable(name: string, path: PropertyKey[], known: string[]): Fault {
  return {
    path,
    message: `unknown variable "${name}".`,
    hint: `${didYouMean(name, known)} Variables are declared under \`variables\`.`,
  };
}
