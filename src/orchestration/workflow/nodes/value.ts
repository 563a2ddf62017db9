import { z } from 'zod';
import { defineKind, onward } from '../node.js';
import { template } from '../template.js';

const schema = z.strictObject({ kind: z.literal('value'), value: template.prefault(null), ...onward });

/** Works out a value. Without one, it is a place for `set` or `confirm`, or for branches to meet. */
export const value = defineKind(schema, {
  run: (node, visit) => ({ value: visit.value(node.value) }),
});
