import type { Checker } from '../gate/schema.js';
import type { Reply } from '../journal/message.js';
import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';
import { ANSWER_CUT, ANSWER_EMPTY, callItYourself, wrongAnswer } from './prompts.js';
import { readJson } from './read-json.js';
import { unmadeCall } from './unmade-call.js';

/** A final answer, or what to tell the model to get one. */
export type Reading = { output: unknown; correction?: undefined } | { correction: string; failed: boolean };

/** Takes replies without calls for an agent's answer. */
export class AnswerReader {
  readonly #agent: Agent;
  /** The parts of a text that the output cap has cut so far. */
  #begun = '';
  #hasReminded = false;

  constructor(agent: Agent) {
    this.#agent = agent;
  }

  async read(turn: Run, { text, cut }: Reply): Promise<Reading> {
    const { output: schema } = this.#agent;
    if (schema) return turn.within(() => check(schema, text, cut));
    if (text.trim() === '') return { correction: ANSWER_EMPTY, failed: true };
    if (cut) {
      this.#begun += text;
      return { correction: ANSWER_CUT, failed: false };
    }

    const tool = this.#hasReminded || this.#begun ? undefined : await unmadeCall(turn, this.#agent, text);
    if (tool === undefined) return { output: this.#begun + text };
    this.#hasReminded = true;
    return { correction: callItYourself(tool), failed: false };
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
