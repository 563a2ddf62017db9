import { z } from 'zod';
import type { Json } from '../../base/json.js';
import type { Run } from '../../task/run.js';
import type { Team } from '../team.js';
import type { Formula } from './expression.js';
import { template } from './template.js';

/** The name of a node, an input or a variable, which expressions must be able to spell. */
export const name = z
  .string()
  .regex(/^[\p{ID_Start}_]\p{ID_Continue}*$/u, 'a name has only letters, digits and _, and no digit first');

/** Where to go: one node, or several at once. */
export const targets = z.union(
  [z.string().transform((id) => [id]), z.array(z.string())],
  'Expected a node or a list of nodes',
);

/** The keys that every node has. */
export const common = {
  description: z.string().optional(),
  /** A person must say yes before the node runs. A text is the reason that they are shown. */
  confirm: template.optional(),
  /** Variables to change once the node has succeeded. */
  set: z.record(z.string(), template).default({}),
  /** Where to go if the node fails. Without it, the workflow fails. */
  onError: targets.optional(),
  /** How many times the node may run. Every cycle needs a node that says so. */
  visits: z.number().int().positive().optional(),
};

/** The keys of a node that always goes the same way. */
export const onward = { ...common, next: targets.optional() };

/** What the engine knows of any node. */
export type Node = z.output<z.ZodObject<typeof onward>> & { kind: string; nodes?: Record<string, Node> };

/** A way out of a node. `path` is where it is written, within the node. */
export interface Exit {
  to: string[];
  path: PropertyKey[];
  label?: string;
}

/** One run of a node. */
export interface Visit {
  run: Run;
  team: Team;
  /** Why a person must confirm this run, if they must. */
  confirm?: string;
  /** Works out a formula, with the variables as they were when the node started. */
  value(formula: Formula): Json;
  text(formula: Formula): string;
  /** Works out a condition after a round of the node's body, as a recorded step. */
  holds(key: string, condition: Formula, locals: Record<string, Json>): Promise<boolean>;
  /** Runs the node's body once, and gives its output. A failure stops the other rounds, unless this one is kept `apart`. */
  body(key: string, locals: Record<string, Json>, apart?: boolean): Promise<Json>;
}

/** What a node gives: the value that its name stands for and, if it chose one, its way out. */
export interface Outcome {
  value: Json;
  next?: string[];
}

/** A kind of node. To add one, write it in `nodes/` and list it in `schema.ts`. */
export interface Kind<N = never> {
  /** Does the node's work. All that is not a pure function of the journal is a step under `visit.run`. */
  run(node: N, visit: Visit): Outcome | Promise<Outcome>;
  /** The ways out, where they are not just `next`. */
  exits?(node: N): Exit[];
  /** The tools and agents that the node names, by key, to be checked at load. */
  needs?(node: N): { tools?: Record<string, readonly string[] | undefined>; agent?: string };
  /** The names that the node's body can read, beside those that the node can. */
  locals?(node: N): string[];
  /** What a person who confirms the node is shown. */
  preview?(node: N, visit: Visit): Json;
  /** The kind gets the person's yes itself, for the reason in `visit.confirm`. */
  confirms?: true;
}

/** Pairs a kind with its schema, inferring the type of its nodes. */
export function defineKind<S extends z.ZodType>(schema: S, kind: Kind<z.output<S>>): Kind<z.output<S>> & { schema: S } {
  return { ...kind, schema };
}
