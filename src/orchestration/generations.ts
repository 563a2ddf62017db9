import { isJsonObject } from '../base/json.js';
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
    execution.checkLoopBudget(path, 'steps', this.#count, this.#limit, () => 'Its pattern was still asking the model.');
    this.#count++;
    return { generationOf: path };
  }
}
