import { z } from 'zod';
import { outputOf } from '../../message.js';
import { JUDGE, judgement, NONE_OF_THESE } from '../../prompts.js';
import type { Formula } from '../expression.js';
import { common, defineKind, targets, type Visit } from '../node.js';
import { expression, template } from '../template.js';

const choice = z.strictObject({ if: expression.optional(), when: template.optional(), next: targets });

const schema = z
  .strictObject({
    kind: z.literal('decision'),
    /** What the model judges. With it, each case has a sentence under `when`; without, an expression under `if`. */
    question: template.optional(),
    model: z.string().optional(),
    cases: z.array(choice).min(1),
    else: targets.optional(),
    ...common,
  })
  .superRefine((node, context) => {
    const refuse = (path: PropertyKey[], message: string): void => context.addIssue({ code: 'custom', path, message });
    const [wanted, other] = node.question ? (['when', 'if'] as const) : (['if', 'when'] as const);
    const wrong = node.cases.findIndex((each) => !each[wanted] || each[other]);
    if (wrong >= 0)
      refuse(
        ['cases', wrong],
        `${node.question ? 'with' : 'without'} a "question", a case has "${wanted}" and no "${other}"`,
      );
    else if (!node.question && !node.else)
      refuse(['else'], 'it is missing, so there is no edge to take when no case holds');
  });

type Decision = z.output<typeof schema>;

/** Takes one of its declared edges. Its value is the number of the case, from 0, or null for `else`. */
export const decision = defineKind(schema, {
  exits: (node) => [
    ...node.cases.map((each, at) => ({
      to: each.next,
      path: ['cases', at, 'next'],
      label: (each.if ?? each.when)?.source,
    })),
    ...(node.else ? [{ to: node.else, path: ['else'], label: 'else' }] : []),
  ],
  async run(node, visit) {
    const at = node.question
      ? await judge(node, node.question, visit)
      : node.cases.findIndex((each) => visit.value(each.if as Formula));
    const chosen = node.cases[at];
    return chosen ? { value: at, next: chosen.next } : { value: null, next: node.else };
  },
});

/** The model gives only a number, and the schema allows only those of the edges. */
async function judge(
  { cases, else: otherwise, model }: Decision,
  question: Formula,
  { run, team, text }: Visit,
): Promise<number> {
  const options = [...cases.map(({ when }) => text(when as Formula)), ...(otherwise ? [NONE_OF_THESE] : [])];
  const output = z.object({ option: z.literal(options.map((_, at) => at + 1)) });
  const input = judgement(text(question), options);
  return (
    outputOf(await team.delegate(run, 'judge', { instructions: JUDGE, input, tools: [], output, model })).option - 1
  );
}
