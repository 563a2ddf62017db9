import { z } from 'zod';

const share = z.number().gt(0).lt(1);

const shares = z
  .strictObject({
    instructions: share.default(0.1),
    history: share.default(0.3),
    results: share.default(0.5),
    reply: share.default(0.1),
  })
  .refine(
    ({ instructions, history, results, reply }) => instructions + history + results + reply < 1.001,
    'Expected shares that add up to at most 1',
  );

/** An agent's `context`: how much is sent to its model. */
export const contextConfig = z.strictObject({
  /** In tokens. The model's own unless stated. */
  window: z.number().int().min(500).optional(),
  /** How full the window gets before old turns are summarised. */
  compactAt: z.number().min(0.3).max(0.95).default(0.7),
  /** How the window is divided. */
  shares: shares.prefault({}),
  /** How much of a tool's result the model gets at once. */
  resultChars: z.number().int().min(200).default(5000),
  /** Seconds of silence after which a thread starts afresh. */
  threadTtl: z.number().positive().optional(),
});

/** An agent's `context`, with its defaults filled in. */
export type ContextSettings = z.output<typeof contextConfig>;
