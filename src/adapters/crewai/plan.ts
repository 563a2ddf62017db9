import type { Json } from '../../base/json.js';
import type { Step, Steps } from '../project.js';
import { fieldOf, filled, identifierOf, literal, Names, templateOf } from '../spelling.js';
import type { Job } from './crew.js';
import { PLACEHOLDER } from './team.js';

/** Who does a task, and what they are told beside it. */
export interface Worker {
  agent: string;
  persona: string;
  tools?: string[];
  /** The agent that a manager is to give it to. */
  assignee?: string;
}

const MOST_DRAFTS = 20;
const YES = '["ok", "yes", "y", "好", "可以"]';

/** A crew's tasks as a workflow. Asynchronous ones run side by side, and the next plain task waits for them all. */
export class Plan {
  readonly #names = new Names();
  readonly #defaults: Record<string, Json>;
  readonly #inputs: Record<string, object> = {};
  readonly #start: Step = { kind: 'start', inputs: this.#inputs };
  readonly #steps: Steps = { [this.#names.claim('start')]: this.#start };
  /** The expression for the output of each task so far. */
  readonly #outputs = new Map<string, string>();
  #lastPlain: { step: Step; output?: string } = { step: this.#start };
  #underWay: Step[] = [];

  constructor(defaults: Record<string, Json>) {
    this.#defaults = defaults;
  }

  add(key: string, job: Job, worker: Worker): void {
    const { agent, persona, tools } = worker;
    const input = this.#briefOf(job, worker);
    const work = { kind: 'subtask', agent, instructions: this.#text(persona) || undefined, input, tools };
    const name = this.#names.claim(key);
    const output = job.human_input ? `${name}.draft` : name;
    let last: Step = job.human_input ? this.#reviewed(name, work) : work;
    this.#append(name, last, job.async_execution);

    if (job.output_file) {
      const save = this.#names.claim(`${name}_save`);
      last.next = save;
      last = { kind: 'tool', tool: 'write_file', args: { path: this.#text(job.output_file), content: filled(output) } };
      this.#steps[save] = last;
    }
    this.#outputs.set(key, output);
    if (job.async_execution) this.#underWay.push(last);
    else this.#lastPlain = { step: last, output };
  }

  /** Stands in for a task that could not be converted. The workflow fails if it comes to it. */
  addRefused(key: string, reason: string): void {
    const [name, stop] = [this.#names.claim(key), this.#names.claim(`${key}_unsupported`)];
    const onward: Step = { kind: 'value' };
    const after = this.#names.claim(`${key}_done`);
    this.#append(name, { kind: 'decision', cases: [{ if: 'false', next: after }], else: stop }, false);
    Object.assign(this.#steps, { [stop]: { kind: 'end', fail: literal(reason) }, [after]: onward });
    this.#outputs.set(key, name);
    this.#lastPlain = { step: onward, output: name };
  }

  /** The workflow's nodes. Its output is that of the last task. */
  finish(): Steps {
    const output = filled([...this.#outputs.values()].at(-1) ?? 'null');
    this.#append(this.#names.claim('finish'), { kind: 'end', output }, false);
    return this.#steps;
  }

  #append(name: string, step: Step, isAsync: boolean): void {
    const waitedFor = isAsync ? [] : this.#underWay.splice(0);
    for (const before of waitedFor.length > 0 ? waitedFor : [this.#lastPlain.step]) {
      before.next = before.next ? [before.next, name].flat() : name;
    }
    this.#steps[name] = step;
  }

  #briefOf(job: Job, { assignee }: Worker): string {
    const context = this.#contextOf(job).map(filled).join('\n\n---\n\n');
    const parts = [
      this.#text(job.description),
      job.expected_output && `What your answer must be: ${this.#text(job.expected_output)}`,
      job.markdown && 'Write it in Markdown.',
      assignee && literal(`Give this work to ${assignee}.`),
      context && `The results of earlier work:\n\n${context}`,
    ];
    return parts.filter(Boolean).join('\n\n');
  }

  /** Unless stated, a plain task sees all earlier ones, and an asynchronous one only the last plain one. */
  #contextOf({ context, async_execution: isAsync }: Job): string[] {
    const { output: lastPlain } = this.#lastPlain;
    if (!context && isAsync) return lastPlain ? [lastPlain] : [];
    return (context ?? [...this.#outputs.keys()]).map((key) => {
      const output = this.#outputs.get(key);
      if (output) return output;
      throw new Error(`Its context names "${key}", which is not a task before it.`);
    });
  }

  /** The work is done again, with a person's feedback, until they accept it. */
  #reviewed(name: string, work: Step): Step {
    const claim = (part: string): string => this.#names.claim(`${name}_${part}`);
    const [draft, feedback, round] = [claim('draft'), claim('feedback'), claim('round')];
    const again =
      'last && "\\n\\nYour last draft:\\n" + last.draft + "\\n\\nRevise it by this feedback: " + last.feedback';
    const nodes = {
      [draft]: { ...work, input: `${work.input}${filled(again)}`, next: feedback },
      [feedback]: {
        kind: 'ask',
        question: `${filled(draft)}\n\nAnswer "ok" to accept this, or say what to change.`,
        next: round,
      },
      [round]: { kind: 'end', output: { draft: filled(draft), feedback: filled(feedback) } },
    };
    return { kind: 'loop', max: MOST_DRAFTS, until: `${YES}.includes(last.feedback.trim().toLowerCase())`, nodes };
  }

  /** Each placeholder becomes an input of the workflow. */
  #text(text: string): string {
    return templateOf(text, PLACEHOLDER, (placeholder) => {
      const name = identifierOf(placeholder);
      this.#inputs[name] = Object.hasOwn(this.#defaults, placeholder) ? { default: this.#defaults[placeholder] } : {};
      return fieldOf('start', name);
    });
  }
}
