import { z } from 'zod';
import type { MemoryStore } from '../store/memory-store.js';
import type { Embedder } from './embedders/embedder.js';

const STORE_METHODS = ['put', 'list', 'remove', 'unembedded', 'setVectors', 'search'] as const;

const hostedModel = z.string().regex(/^(?!local\/)[^/\s]+\/\S/);

/** The `embedder` key. Unless it or `REACH_EMBEDDER` is set, it is `local` where the local runtime is installed and otherwise `none`. */
export const embedderSchema = z.union(
  [
    z.enum(['local', 'none']),
    hostedModel,
    z.strictObject({ model: hostedModel, relatedFrom: z.number().min(0).max(1).optional() }),
    z.custom<Embedder>((value) => hasMethods(value, ['embed']) && Boolean((value as Embedder).id)),
  ],
  'Expected "local", "none", "provider/model", { model, relatedFrom }, or an Embedder',
);

/** The `memoryStore` key. */
export const memoryStoreSchema = z.custom<MemoryStore>(
  (value) => hasMethods(value, STORE_METHODS),
  `Expected a MemoryStore, with the methods ${STORE_METHODS.join(', ')}`,
);

const agentMemory = z.strictObject({
  /** Recall all of the user's memories, or only those of this agent or thread. */
  scope: z.enum(['user', 'agent', 'thread']).optional(),
  /** With `false`, the agent recalls but leaves nothing. */
  write: z.boolean().optional(),
  /** How sure a conclusion must be to be kept. */
  confidence: z.number().min(0).max(1).optional(),
});

/** How an agent with memory uses it. */
export type AgentMemory = z.infer<typeof agentMemory>;

/** An agent's `memory` key. `true` is the same as `{}`. */
export const agentMemorySchema = z.union([z.boolean(), agentMemory]);

/** What a collection may be called. */
export const collectionName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u, 'must be up to 64 letters, digits, "_", "." or "-"');

/** An agent's `knowledge` key: the collections that it reads. */
export const agentKnowledgeSchema = z.array(collectionName).readonly();

/** What `embedder` may be set to. */
export type EmbedderChoice = z.infer<typeof embedderSchema>;

function hasMethods(value: unknown, names: readonly string[]): boolean {
  return names.every((name) => typeof (value as Record<string, unknown> | undefined)?.[name] === 'function');
}
