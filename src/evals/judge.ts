import { z } from 'zod';
import { excerpt } from '../base/text.js';
import { ReachError, type RuntimeOptions } from '../index.js';
import { consult } from './consult.js';
import { describeCall } from './match.js';
import type { Conduct } from './play.js';
import { JUDGE } from './prompts.js';
import type { Trial } from './results.js';
import type { Case } from './suite.js';

/** The reason comes first, so that the verdict follows from it. */
const verdict = z.object({ reason: z.string(), passed: z.boolean() });

/** Asks a model whether what an agent did meets a rubric. */
export async function judge(
  config: RuntimeOptions,
  rubric: string,
  { input }: Case,
  conduct: Conduct,
): Promise<NonNullable<Trial['judged']>> {
  const calls = conduct.calls.map((call) => ({
    call: describeCall(call),
    result: excerpt(JSON.stringify(call.error?.message ?? call.result ?? null), 2000),
  }));
  const material = { rubric, user: input.map(({ say }) => say), calls, answer: conduct.output };
  const { value, model } = await consult(config, JUDGE, verdict, JSON.stringify(material));
  return { rubric, model, ...value };
}

/** Refuses to start on rubrics with no judge, since a model that marks its own work is too kind. */
export function requireJudge(cases: readonly Case[], model: unknown): void {
  const judged = cases.find(({ expect }) => expect.rubric);
  if (!judged || model) return;
  const message = `The case "${judged.id}" has a rubric, and no judge model is named.`;
  throw new ReachError({
    code: 'invalid_config',
    message,
    hint: "Set the suite's `judge`, or --judge, to provider/name.",
  });
}
