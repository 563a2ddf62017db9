import { excerpt } from '../base/text.js';
import type { Finished } from '../gate/gate.js';
import type { ToolCall } from '../journal/message.js';
import { type LoopBudget, whereStuck } from '../task/budget.js';
import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';

/** Watches one agent's steps, and stops it when they are spent, keep failing or go round in circles. */
export class Progress {
  readonly #run: Run;
  readonly #agent: Agent;
  readonly #counts: LoopBudget = { steps: 0, failures: 0, stalledSteps: 0 };
  /** The results that each distinct call has had. */
  readonly #seen = new Map<string, unknown[]>();
  #lastCorrection = '';

  constructor(run: Run, agent: Agent) {
    this.#run = run;
    this.#agent = agent;
  }

  /** The last step only repeated earlier calls and got the same results. */
  get stalled(): boolean {
    return this.#counts.stalledSteps > 0;
  }

  /** Gives the number of the next step, or throws the failure report if a budget is spent. */
  next(): number {
    const { execution, path } = this.#run;
    for (const name of ['failures', 'stalledSteps', 'steps'] as const) {
      execution.checkLoopBudget(path, name, this.#counts[name], this.#agent.budget[name], () => this.#where());
    }
    return ++this.#counts.steps;
  }

  noteCalls(calls: readonly ToolCall[], results: readonly Finished[]): void {
    const fresh = calls.filter((call, position) => this.#isNews(call, results[position] as Finished));
    const failed = results.every(({ status }) => status !== 'ok' && status !== 'needs_input');
    this.#counts.stalledSteps = fresh.length > 0 ? 0 : this.#counts.stalledSteps + 1;
    this.#counts.failures = failed ? this.#counts.failures + 1 : 0;
    this.#lastCorrection = '';
  }

  noteWrongAnswer(correction: string): void {
    this.#counts.failures++;
    this.#lastCorrection = correction;
  }

  #isNews(call: ToolCall, { name, kept, data, error }: Finished): boolean {
    if (this.#agent.grant.tools.get(name)?.polling) return true;
    const key = `${call.name} ${call.arguments}`;
    const result = kept?.artifact ?? (typeof data === 'string' ? data : JSON.stringify(error ?? data));
    const results = this.#seen.get(key) ?? [];
    if (results.includes(result)) return false;
    this.#seen.set(key, [...results, result]);
    return true;
  }

  #where(): string {
    const { path, events } = this.#run;
    const own = path === '' ? events : events.filter((event) => event.path.startsWith(`${path}/`));
    const where = this.#lastCorrection && `The model was last told: ${excerpt(this.#lastCorrection, 300)}`;
    return where || whereStuck(own);
  }
}
