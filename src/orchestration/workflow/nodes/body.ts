import { z } from 'zod';
import type { Node } from '../node.js';
import { nodesSchema } from '../schema.js';

/** The nodes within a node. It is lazy, since they may hold nodes of the kind that is being defined. */
export const body: z.ZodType<Record<string, Node>, Record<string, unknown>> = z.lazy(() => nodesSchema);
