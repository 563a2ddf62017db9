import { z } from 'zod';
import { samplingSchema } from '../../../models/config.js';
import { outputOf } from '../../message.js';
import { defineKind, onward } from '../node.js';
import { template } from '../template.js';

const schema = z.strictObject({
  kind: z.literal('subtask'),
  /** One of the team. Without it, the workflow's own agent does the work. */
  agent: z.string().optional(),
  instructions: template.optional(),
  input: template,
  /** All that may be called. Unless stated: a named agent's own tools, and otherwise none. */
  tools: z.array(z.string()).readonly().optional(),
  /** The JSON Schema of the answer. */
  output: z.record(z.string(), z.json()).optional(),
  model: z.string().optional(),
  ...samplingSchema.shape,
  /** Gives the agent the task's images. */
  images: z.boolean().default(false),
  history: z.boolean().default(false),
  stream: z.boolean().default(false),
  ...onward,
});

/** Has an agent do a piece of work. Its value is the agent's answer. */
export const subtask = defineKind(schema, {
  needs: ({ agent, tools }) => ({ agent, tools: { tools } }),
  preview: ({ input }, { text }) => ({ input: text(input) }),
  async run(node, { run, team, text }) {
    const { agent, output, model, history, stream } = node;
    const message = await team.delegate(run, 'work', {
      agent,
      instructions: node.instructions && text(node.instructions),
      input: text(node.input),
      tools: node.tools ?? (agent === undefined ? [] : undefined),
      output,
      model,
      sampling: samplingSchema.strip().parse(node),
      images: node.images ? team.images : undefined,
      history,
      stream,
    });
    return { value: outputOf(message) };
  },
});
