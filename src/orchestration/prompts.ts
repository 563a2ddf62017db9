/** The instructions of a model that picks an edge of a workflow. */
export const JUDGE = 'Read the question and pick the one option that fits best. Give its number.';

/** The option that stands for a decision's `else`. */
export const NONE_OF_THESE = 'None of these.';

/** A question with its numbered options. */
export function judgement(question: string, options: readonly string[]): string {
  return `${question}\n\nOptions:\n${options.map((option, at) => `${at + 1}. ${option}`).join('\n')}`;
}
