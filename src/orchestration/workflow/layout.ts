import type { Graph } from '../../journal/team-events.js';
import type { Node } from './node.js';
import { edgesOf } from './schema.js';

type Nodes = Record<string, Node>;

/** One node, or the nodes of a cycle. It runs once all the stages that lead to it are over. */
export interface Stage {
  ids: string[];
  after: Stage[];
}

/** How the nodes of a workflow, or of one body, hang together. */
export interface Layout {
  entry: string;
  /** For each node, those from which it can be reached. A node in a cycle is among its own. */
  upstream: Map<string, Set<string>>;
  /** Each comes after those that lead to it. */
  stages: Stage[];
}

const layouts = new WeakMap<Nodes, Layout>();

/** The layout of nodes whose edges all lead to one of them. */
export function layoutOf(nodes: Nodes): Layout {
  return layouts.getOrInsertComputed(nodes, () => lay(nodes));
}

/** For each node, those from which it can be reached along the given edges. */
export function upstreamOf(nodes: Nodes, targets: (node: Node) => string[]): Map<string, Set<string>> {
  const edges = new Map(Object.entries(nodes).map(([id, node]) => [id, targets(node)]));
  const upstream = new Map([...edges.keys()].map((id) => [id, new Set<string>()]));
  for (const [id, next] of edges) {
    const reached = new Set(next);
    // A set's iterator also visits what is added meanwhile.
    for (const later of reached) {
      upstream.get(later)?.add(id);
      for (const further of edges.get(later) ?? []) reached.add(further);
    }
  }
  return upstream;
}

/** The nodes that a node's edges lead to. */
export function targetsOf(node: Node): string[] {
  return edgesOf(node).flatMap(({ to }) => to);
}

/** The nodes and edges of a workflow, with those of every body. */
export function graphOf(nodes: Nodes, parent?: string): Graph {
  const graph: Graph = { nodes: [], edges: [] };
  for (const [id, node] of Object.entries(nodes)) {
    const inner = graphOf(node.nodes ?? {}, id);
    const edges = edgesOf(node).flatMap(({ to, label }) => to.map((target) => ({ from: id, to: target, label })));
    graph.nodes.push({ id, kind: node.kind, label: node.description || id, parent }, ...inner.nodes);
    graph.edges.push(...edges, ...inner.edges);
  }
  return graph;
}

function lay(nodes: Nodes): Layout {
  const ids = Object.keys(nodes);
  const upstream = upstreamOf(nodes, targetsOf);
  const above = (id: string): Set<string> => upstream.get(id) as Set<string>;
  const rank = (id: string): number => above(id).size + (above(id).has(id) ? 0 : 1);

  const stageOf = new Map<string, Stage>();
  for (const id of ids.toSorted((a, b) => rank(a) - rank(b))) {
    if (stageOf.has(id)) continue;
    const stage = { ids: above(id).has(id) ? [...above(id)].filter((other) => above(other).has(id)) : [id], after: [] };
    for (const member of stage.ids) stageOf.set(member, stage);
  }
  for (const [id, stage] of stageOf) {
    const later = targetsOf(nodes[id] as Node).map((target) => stageOf.get(target) as Stage);
    for (const next of later) if (next !== stage) next.after.push(stage);
  }
  const entry = ids.find((id) => nodes[id]?.kind === 'start') ?? (ids[0] as string);
  return { entry, upstream, stages: [...new Set(stageOf.values())] };
}
