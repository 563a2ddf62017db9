import type { Failure } from '../base/error.js';
import type { JsonObject } from '../base/json.js';

/** A plan or a workflow, as it is drawn. Ids are unique in it. */
export interface Graph {
  /** `parent` is the node whose body this one is part of. */
  nodes: { id: string; kind: string; label: string; parent?: string }[];
  edges: { from: string; to: string; label?: string }[];
}

/** What went wrong between agents, as opposed to within one. */
export type Anomaly = 'wait_cycle' | 'too_deep' | 'deadline' | 'stalled';

/** A piece of work on a blackboard. */
export interface BoardItem {
  id: string;
  goal: string;
  /** Only this agent may claim it. */
  agent: string | null;
  /** The items that must be done first. */
  after: string[];
}

/** A change to a blackboard. The board's version is the number of changes so far. */
export type BoardChange =
  | { action: 'open'; items: BoardItem[] }
  | { action: 'claim'; item: string; agent: string }
  | { action: 'finish'; item: string; items: BoardItem[]; posts: { key: string; text: string }[] }
  | { action: 'fail'; item: string };

/** The events of teams and workflows. This is a stored format: add to it, and never change a meaning. */
export interface TeamPayloads {
  /** Work was handed to an agent. The `step.finished` at the same path holds its `status`, and `output` or `failure`. */
  'agent.started': { agent: string; from: string; input: string };
  'anomaly.found': { kind: Anomaly; message: string };

  /** The events of its nodes name this event's path as their `graph`. A node may run many times, each at its own path. */
  'graph.declared': Graph;
  'node.started': { graph: string; node: string };
  'node.finished': {
    graph: string;
    node: string;
    failure?: Failure;
    /** The edges that were taken, in a workflow. */
    next?: string[];
    /** The variables that the node changed, with their new values. */
    set?: JsonObject;
  };

  /** `board` is the path of the team that shares it. */
  'board.changed': { board: string; change: BoardChange };
}
