import type { Checker } from '../gate/schema.js';
import type { Reply } from '../journal/message.js';
import type { Run } from '../task/run.js';
import { ANSWER_CUT, ANSWER_EMPTY, wrongAnswer } from './prompts.js';
import { readJson } from './read-json.js';

/** A final answer, or what to tell the model to get one. */
export type Reading = { output: unknown; correction?: undefined } | { correction: string; failed: boolean };

/** Takes replies without calls for an agent's answer. */
export class AnswerReader {
  readonly #schema: Checker | undefined;
  /** The parts of a text that the output cap has cut so far. */
  #begun = '';

  constructor(schema: Checker | undefined) {
    this.#schema = schema;
  }

  async read(turn: Run, { text, cut }: Reply): Promise<Reading> {
    if (this.#schema) return turn.within(() => check(this.#schema as Checker, text, cut));
    if (text.trim() === '') return { correction: ANSWER_EMPTY, failed: true };
    if (!cut) return { output: this.#begun + text };
    this.#begun += text;
    return { correction: ANSWER_CUT, failed: false };
  }
}

async function check(schema: Checker, text: string, cut: true | undefined): Promise<Reading> {
  const { type } = schema.jsonSchema;
  const value = readJson(text, type === 'array' ? '[' : '{') ?? (type === 'string' ? text.trim() : undefined);
  const unreadable = { problems: cut ? 'it was cut off at the output limit, so keep it shorter' : 'it is not JSON' };
  const checked = value === undefined || cut ? unreadable : await schema.check(value);
  return checked.problems === undefined
    ? { output: checked.value }
    : { correction: wrongAnswer(checked.problems), failed: true };
}
