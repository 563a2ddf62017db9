import { createHash } from 'node:crypto';
import { sleep } from '../../base/sleep.js';
import { ReachError, type Run } from '../../index.js';

const KEY = /^chain\/[0-9a-f]+-\d+$/;

/**
 * Gives each of a chain's calls its step. A graph's branches make their calls in no fixed order, so a key is made of
 * what is asked and not of when.
 */
export class Calls {
  readonly #run: Run;
  readonly #patienceMs: number;
  readonly #counts = new Map<string, number>();
  /** The calls that an earlier run made, and this one has yet to. */
  readonly #awaited: Set<string>;
  readonly #caughtUp = Promise.withResolvers<void>();
  readonly #failure = new AbortController();

  constructor(run: Run, patienceMs: number) {
    const prefix = run.path && `${run.path}/`;
    const keys = run.events.filter(({ path }) => path.startsWith(prefix)).map(({ path }) => path.slice(prefix.length));
    this.#run = run;
    this.#patienceMs = patienceMs;
    this.#awaited = new Set(keys.filter((key) => KEY.test(key)));
  }

  /** Aborts with the error of the first call that the runtime stopped, so that no retry in the chain can hide it. */
  get failed(): AbortSignal {
    return this.#failure.signal;
  }

  async make<T>(request: unknown, step: (key: string) => Promise<T>): Promise<T> {
    this.failed.throwIfAborted();
    const digest = createHash('sha256').update(JSON.stringify(request)).digest('hex').slice(0, 16);
    const count = (this.#counts.get(digest) ?? 0) + 1;
    this.#counts.set(digest, count);
    const key = `chain/${digest}-${count}`;
    try {
      if (!this.#awaited.delete(key) && this.#awaited.size > 0) await this.#catchUp();
      if (this.#awaited.size === 0) this.#caughtUp.resolve();
      return await step(key);
    } catch (error) {
      this.#failure.abort(error);
      throw error;
    }
  }

  /** A new call waits until the old ones have been met again. If they never are, it would be doing their work twice. */
  async #catchUp(): Promise<void> {
    const over = new AbortController();
    const patience = sleep(this.#patienceMs, AbortSignal.any([over.signal, this.#run.signal]));
    await Promise.race([this.#caughtUp.promise, patience]).finally(() => over.abort());
    if (this.#awaited.size === 0) return;
    throw new ReachError({
      code: 'definition_changed',
      message: 'After a resume, the chain did not make the calls that it had made before.',
      hint: 'Put whatever varies, such as the time or a lookup, in `step`. Then run the task again.',
    });
  }
}
