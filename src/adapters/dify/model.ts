import { z } from 'zod';
import type { AgentOptions } from '../../index.js';
import type { App } from './app.js';
import { word } from './export.js';

/** The model that a node or app names. An agent node has the name under `model`. */
export const model = z
  .object({
    provider: word.default(''),
    name: word.optional(),
    model: word.optional(),
    completion_params: z
      .looseObject({
        temperature: z.coerce.number().min(0).max(2).optional(),
        max_tokens: z.coerce.number().int().optional(),
        seed: z.coerce.number().int().optional(),
      })
      .default({}),
  })
  .prefault({});

type Sampling = Pick<AgentOptions, 'temperature' | 'maxOutputTokens' | 'seed'>;

/** Lists a model as needed, and gives those of its settings that carry over. */
export function samplingOf({ report }: App, node: string, given: z.output<typeof model>): Sampling {
  const { temperature, max_tokens, seed, ...others } = given.completion_params;
  report.needModel(
    node,
    [given.provider.split('/').at(-1), given.name ?? given.model].filter(Boolean).join('/') || 'any',
  );
  const dropped = Object.keys(others).filter((key) => String(others[key] || '') !== '');
  if (dropped.length > 0) report.note(node, `These model settings are left out: ${dropped.join(', ')}.`);
  return { temperature, maxOutputTokens: max_tokens || undefined, seed };
}
