import type { z } from 'zod';
import { ReachError, type RuntimeOptions } from '../index.js';
import { withScratchRuntime } from './scratch.js';

/** Puts one question to the config's model, with no tools, and gives an answer that fits `output`. */
export function consult<Output extends z.ZodType>(
  { providers, model, onProgress }: RuntimeOptions,
  instructions: string,
  output: Output,
  input: string,
): Promise<{ value: z.output<Output>; model: string }> {
  const agents = { adviser: { instructions, output } };
  return withScratchRuntime({ providers, model, onProgress, agents }, async (reach) => {
    const task = await reach.run({ input });
    if (task.status === 'failed') throw new ReachError(task.failure);
    const reply = (await reach.task(task.id).journal()).findLast((event) => event.type === 'model.finished')?.reply;
    return { value: task.output as z.output<Output>, model: reply?.model ?? '' };
  });
}
