import { z } from 'zod';

/** An id, or any text that YAML may have read as a number. */
export const word = z.union([z.string(), z.number().transform(String)]);

/** A reference to a value: a node's id, or `sys`, `env` or `conversation`, and then the fields. */
export const selector = z.array(word).default([]);

/** Values that a node reads or gives, by name. */
export const bindings = z.array(z.object({ variable: word, value_selector: selector })).default([]);

/** A switch. Older exports write it as 0 or 1. */
export const flag = z.coerce.boolean().default(false);

const variables = z
  .array(z.object({ name: word, value_type: z.string().default('string'), value: z.json().default(null) }))
  .default([]);

const node = z.object({
  id: word,
  parentId: word.optional(),
  data: z.looseObject({
    type: z.string().default(''),
    title: word.default(''),
    desc: word.default(''),
    iteration_id: word.optional(),
    loop_id: word.optional(),
    start_node_id: word.optional(),
    error_strategy: z.string().optional(),
    default_value: z
      .array(z.object({ key: word, type: z.string().optional(), value: z.json().optional() }))
      .default([]),
    retry_config: z.object({ retry_enabled: flag }).optional(),
  }),
});

const workflow = z.object({
  environment_variables: variables,
  conversation_variables: variables,
  features: z.record(z.string(), z.unknown()).default({}),
  graph: z.object({
    nodes: z.array(node).max(1000),
    edges: z
      .array(z.object({ source: word, target: word, sourceHandle: z.coerce.string().default('source') }))
      .default([]),
  }),
});

/** The file that Dify's "Export DSL" saves. */
export const exportSchema = z.object({
  version: word.default('0.1.0'),
  app: z.object(
    { name: word.default('app'), mode: z.string(), description: word.default('') },
    'Expected the app of a Dify export',
  ),
  workflow: workflow.optional(),
  model_config: z.record(z.string(), z.unknown()).optional(),
});

/** An export, as it is read. */
export type Export = z.output<typeof exportSchema>;

/** The graph and variables of a workflow or chatflow. */
export type DifyWorkflow = z.output<typeof workflow>;

/** One node of the graph. Each type reads the rest of its `data` for itself. */
export type DifyNode = z.output<typeof node>;

const EMPTY = { string: '', number: 0, integer: 0, float: 0, boolean: false, object: {} };

/** The value that Dify gives a variable of a type that holds nothing. */
export function emptyOf(type: string): z.core.util.JSONType {
  return Object.hasOwn(EMPTY, type) ? EMPTY[type as keyof typeof EMPTY] : [];
}

/** A constant of a type. Dify's editor saves some numbers, lists and objects as their JSON text. */
export function constantOf(value: unknown, type = 'string'): unknown {
  if (value === undefined || value === '') return emptyOf(type);
  return typeof value === 'string' && type !== 'string' ? JSON.parse(value) : value;
}
