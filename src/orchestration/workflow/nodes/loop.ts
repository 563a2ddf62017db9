import { z } from 'zod';
import { ReachError } from '../../../base/error.js';
import type { Json } from '../../../base/json.js';
import { defineKind, onward } from '../node.js';
import { expression } from '../template.js';
import { body } from './body.js';

const schema = z.strictObject({
  kind: z.literal('loop'),
  max: z.number().int().positive(),
  /** Checked after each round. If it never holds, the node fails. Without it, there are `max` rounds. */
  until: expression.optional(),
  nodes: body,
  ...onward,
});

/** Runs its body again and again. Its value, and `last` within it, is the output of the last round. */
export const loop = defineKind(schema, {
  locals: () => ['index', 'last'],
  async run({ max, until }, visit) {
    let last: Json = null;
    for (let index = 0; index < max; index++) {
      last = await visit.body(`round/${index}`, { index, last });
      if (until && (await visit.holds(`until/${index}`, until, { index, last }))) return { value: last };
    }
    if (!until) return { value: last };
    const message = `"${until.source}" did not hold after ${max} rounds.`;
    throw new ReachError({ code: 'loop_limit', message, hint: 'Raise `max`, or give the node an `onError`.' });
  },
});
