import { z } from 'zod';
import { isTooDeep, MOST_NESTING } from '../../base/nesting.js';
import { type Exit, type Kind, type Node, name } from './node.js';
import { ask } from './nodes/ask.js';
import { decision } from './nodes/decision.js';
import { each } from './nodes/each.js';
import { end } from './nodes/end.js';
import { loop } from './nodes/loop.js';
import { start } from './nodes/start.js';
import { subtask } from './nodes/subtask.js';
import { tool } from './nodes/tool.js';
import { value } from './nodes/value.js';

const MOST_NODES = 1000;
const KINDS = { start, tool, decision, subtask, value, ask, each, loop, end };

type Schemas = (typeof KINDS)[keyof typeof KINDS]['schema'];

const node = z.discriminatedUnion('kind', Object.values(KINDS).map(({ schema }) => schema) as [Schemas, ...Schemas[]], {
  error: `Expected a node whose kind is one of ${Object.keys(KINDS).join(', ')}`,
});

/** The nodes of a workflow or of a body, by name. */
export const nodesSchema = z
  .record(name, node, { error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined) })
  .refine((nodes) => Object.keys(nodes).length > 0, 'it has no nodes')
  .refine((nodes) => Object.keys(nodes).length <= MOST_NODES, `it has more than ${MOST_NODES} nodes`);

const shape = z.strictObject({
  description: z.string().optional(),
  /** Each variable's first value. */
  variables: z.record(name, z.json()).default({}),
  /** The variables that keep their values from one task on a thread to the next. */
  remember: z.array(z.string()).readonly().default([]),
  nodes: nodesSchema,
});

/** A workflow as it is written. */
export type WorkflowOptions = z.input<typeof shape>;

/** A workflow file. This is a stored format, since each task keeps the workflow that it started with. */
export const workflowSchema = z
  .custom<WorkflowOptions>((written) => !isTooDeep(written), `it is nested more than ${MOST_NESTING} deep`)
  .pipe(shape);

/** A workflow with its expressions parsed. */
export type Definition = Omit<z.output<typeof workflowSchema>, 'nodes'> & { nodes: Record<string, Node> };

/** What a node's kind does. */
export function kindOf({ kind }: Node): Kind<Node> {
  return KINDS[kind as keyof typeof KINDS] as Kind as Kind<Node>;
}

/** The ways out of a node that has succeeded. */
export function exitsOf(node: Node): Exit[] {
  return kindOf(node).exits?.(node) ?? (node.next ? [{ to: node.next, path: ['next'] }] : []);
}

/** Every way out of a node, with the one that it takes on an error. */
export function edgesOf(node: Node): Exit[] {
  return [...exitsOf(node), ...(node.onError ? [{ to: node.onError, path: ['onError'], label: 'error' }] : [])];
}
