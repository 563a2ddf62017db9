import { ReachError } from '../base/error.js';
import { isJsonObject } from '../base/json.js';
import { budgetFailure } from '../task/budget.js';
import type { Run } from '../task/run.js';

/** Counts a pattern's own model calls. Parallel branches ask in an order that only the journal knows. */
export class Generations {
  readonly #run: Run;
  readonly #limit: number;
  #count: number | undefined;

  /** `run` is the pattern's. */
  constructor(run: Run, limit: number) {
    this.#run = run;
    this.#limit = limit;
  }

  /** The work of a step that lets one more call be made, or throws the report on the spent budget. */
  admit(): { generationOf: string } {
    const { path, events, execution } = this.#run;
    this.#count ??= events.filter(
      (event) => event.type === 'step.finished' && isJsonObject(event.value) && event.value.generationOf === path,
    ).length;
    // As in the plain loop, a member's spent budget is its leader's to deal with.
    const own = path === '' ? execution : undefined;
    const limit = this.#limit * (own?.allowance('steps') ?? 1);
    if (this.#count++ < limit) return { generationOf: path };

    const failure = budgetFailure('steps', limit, 'Its pattern was still asking the model.');
    own?.overspent('steps', failure);
    throw new ReachError(failure);
  }
}
