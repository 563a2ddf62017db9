import type { z } from 'zod';
import { ReachError, type RuntimeOptions } from '../index.js';
import { withScratchRuntime } from './scratch.js';

/** A model that cannot keep to a small schema by then never will. */
const MOST_TRIES = 3;

/** A model, and how to reach it. A runtime's options will do. */
export type Adviser = Pick<RuntimeOptions, 'providers' | 'model' | 'onProgress'> & {
  temperature?: number;
  signal?: AbortSignal;
};

/** Puts one question to a model, with no tools, and gives an answer that fits `output`. */
export function consult<Output extends z.ZodType>(
  { providers, model, onProgress, temperature, signal }: Adviser,
  instructions: string,
  output: Output,
  input: string,
): Promise<{ value: z.output<Output>; model: string }> {
  const agents = { adviser: { instructions, output, temperature, limits: { steps: MOST_TRIES } } };
  return withScratchRuntime({ providers, model, onProgress, agents }, async (reach) => {
    const task = await reach.run({ input, signal });
    signal?.throwIfAborted();
    if (task.status === 'failed') throw new ReachError(task.failure);
    const reply = (await reach.task(task.id).journal()).findLast((event) => event.type === 'model.finished')?.reply;
    return { value: task.output as z.output<Output>, model: reply?.model ?? '' };
  });
}
