import { isDeepStrictEqual } from 'node:util';
import { digest } from '../journal/chain.js';
import type { StoredEvent } from '../journal/events.js';

/** A point where today's code does not do what a record says. */
export interface Difference {
  path: string;
  kind: 'prompt' | 'message' | 'request' | 'value' | 'new_step' | 'skipped_step' | 'ending';
  recorded?: unknown;
  now?: unknown;
}

/** Takes notes while a task is run again with every step required to be in its journal. */
export class Replay {
  /** Each with the `seq` that orders it. */
  readonly differences: (Difference & { seq: number })[] = [];
  /** The steps that today's code wanted and the record lacks. Their branches went no further. */
  readonly missing: string[] = [];
  readonly taken = new Set<StoredEvent>();
  /** The pure steps that are being done again and have not come to an end. */
  readonly unfinished = new Set<StoredEvent>();
  readonly #exempt: ReadonlySet<string>;

  /** The requests of the steps at the paths in `exempt` are not compared. */
  constructor(exempt: ReadonlySet<string>) {
    this.#exempt = exempt;
  }

  compare({ seq, path }: StoredEvent, kind: Difference['kind'], recorded: unknown, now: unknown): void {
    if (!isDeepStrictEqual(recorded, now)) this.differences.push({ seq, path, kind, recorded, now });
  }

  /** Compares a text with one that the record keeps as an artifact. */
  compareKept({ seq, path }: StoredEvent, kind: 'prompt' | 'request', artifact: string | undefined, now: string): void {
    if (!this.#exempt.has(path) && artifact !== digest(now))
      this.differences.push({ seq, path, kind, recorded: artifact, now });
  }

  /** Does a pure step's work again, beside the task, which goes on with the recorded value. */
  redo(step: StoredEvent<'step.finished'>, value: Promise<unknown>): void {
    this.unfinished.add(step);
    value
      .catch((error) => ({ threw: String(error) }))
      .then((now) => {
        this.unfinished.delete(step);
        this.compare(step, 'value', step.value, now);
      });
  }
}
