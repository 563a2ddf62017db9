import { z } from 'zod';
import { excerpt } from '../base/text.js';
import { type Adviser, consult } from './consult.js';
import { describeCall } from './match.js';
import type { Conduct } from './play.js';
import { JUDGE } from './prompts.js';
import type { Trial } from './results.js';
import type { Case } from './suite.js';

/** The reason comes first, so that the verdict follows from it. */
const verdict = z.object({ reason: z.string(), passed: z.boolean() });

/** Asks a model whether what an agent did meets a rubric. */
export async function judge(
  adviser: Adviser,
  rubric: string,
  { input }: Case,
  conduct: Conduct,
): Promise<NonNullable<Trial['judged']>> {
  const calls = conduct.calls.map((call) => ({
    call: describeCall(call),
    result: excerpt(JSON.stringify(call.error?.message ?? call.result ?? null), 2000),
  }));
  const material = { rubric, user: input.map(({ say }) => say), calls, answer: conduct.output };
  const { value, model } = await consult({ ...adviser, temperature: 0 }, JUDGE, verdict, JSON.stringify(material));
  return { rubric, model, ...value };
}
