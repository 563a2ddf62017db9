import { z } from 'zod';
import { ReachError } from '../../../base/error.js';
import { common, defineKind } from '../node.js';
import { template } from '../template.js';

const schema = z.strictObject({
  kind: z.literal('end'),
  output: template.prefault(null),
  /** Fails the workflow with this message instead. */
  fail: template.optional(),
  ...common,
});

/** Where a branch ends, with the output of its workflow or body. */
export const end = defineKind(schema, {
  exits: () => [{ to: [], path: [] }],
  run({ output, fail }, { value, text }) {
    if (!fail) return { value: value(output) };
    const hint = 'The workflow chose to fail here. Mend the cause, and run it again.';
    throw new ReachError({ code: 'workflow_failed', message: text(fail), hint });
  },
});
