import { z } from 'zod';
import { ReachError } from '../../../base/error.js';
import type { Json } from '../../../base/json.js';
import { excerpt } from '../../../base/text.js';
import { contained } from '../../message.js';
import { defineKind, name, onward } from '../node.js';
import { expression } from '../template.js';
import { body } from './body.js';

const schema = z.strictObject({
  kind: z.literal('each'),
  in: expression,
  as: name.default('item'),
  /** How many items are worked on at once. */
  parallel: z.number().int().positive().default(1),
  /** An item that fails gives `{ error }`, and the others go on. */
  keepGoing: z.boolean().default(false),
  nodes: body,
  ...onward,
});

/** Runs its body for each item of a list. Its value is the list of outputs, in the items' order. */
export const each = defineKind(schema, {
  locals: ({ as }) => [as, 'index'],
  async run(node, visit) {
    const items = visit.value(node.in);
    if (!Array.isArray(items)) throw notAList(node.in.source, items);

    const outputs: Json[] = [];
    const queue = items.entries();
    const work = async (): Promise<void> => {
      for (const [index, item] of queue) {
        const output = visit.body(`item/${index}`, { index, [node.as]: item }, node.keepGoing);
        outputs[index] = await (node.keepGoing ? output.catch(errorOf) : output);
      }
    };
    const workers = Array.from({ length: Math.min(node.parallel, items.length) }, work);
    // Items that are under way finish first, so that no call is cut off with its outcome unknown.
    await Promise.allSettled(workers);
    await Promise.all(workers);
    return { value: outputs };
  },
});

function errorOf(error: unknown): Json {
  return { error: { ...contained(error) } };
}

function notAList(source: string, value: Json): ReachError {
  const message = `"${source}" is not a list: ${excerpt(JSON.stringify(value), 60)}.`;
  return new ReachError({ code: 'expression_failed', message, hint: 'Give a list, or a default for it with `?? []`.' });
}
