import { addAbortListener } from 'node:events';
import { withDeadline } from '../base/deadline.js';
import { ReachError } from '../base/error.js';
import { FairSemaphore } from '../base/fair-semaphore.js';
import type { Run } from '../task/run.js';
import { toolFailure } from './tool.js';

const WAIT_MS = 60_000;
/** A call whose task has stopped may never return. It has this long to finish before it loses its locks. */
const GRACE_MS = 1000;

interface Lock {
  turn: FairSemaphore;
  /** Those who hold it or wait for it. */
  users: number;
  holder?: Run;
}

/** One lock for each resource: a queue within this process, and a row in the store between processes. */
export class Locks {
  readonly #locks = new Map<string, Lock>();

  /** Does `work` with the resources locked. They are taken in one order, so two calls cannot block each other. */
  async holding<T>(run: Run, resources: readonly string[], work: () => Promise<T>): Promise<T> {
    const [name, ...rest] = [...new Set(resources)].sort();
    if (name === undefined) return work();
    if (isWithin(run, this.#locks.get(name)?.holder)) return this.holding(run, rest, work);

    const release = await this.#take(run, name);
    const onStop = addAbortListener(run.signal, () => setTimeout(release, GRACE_MS));
    try {
      return await this.holding(run, rest, work);
    } finally {
      onStop[Symbol.dispose]();
      await release();
    }
  }

  async #take(run: Run, name: string): Promise<() => Promise<void>> {
    const { resources } = run.execution.store;
    const lock = this.#locks.getOrInsertComputed(name, () => ({ turn: new FairSemaphore(1), users: 0 }));
    lock.users++;
    let released: Promise<void> | undefined;
    const leave = async (): Promise<void> => {
      if (lock.holder === run) {
        // If the store has closed, so has this runtime's presence, which voids the lock.
        await resources.unlock(name).catch(() => {});
        lock.holder = undefined;
        lock.turn.release();
      }
      if (--lock.users === 0) this.#locks.delete(name);
    };

    const message = `Another call has been changing ${name} for over ${WAIT_MS / 1000} s.`;
    const busy = { code: 'resource_busy', message, hint: 'Nothing was changed. Try again later.' };
    try {
      await withDeadline({ ms: WAIT_MS, failure: busy, signal: run.signal }, async (patience) => {
        await lock.turn.acquire(run.task.user, patience);
        lock.holder = run;
        await resources.lock(name, patience);
      });
    } catch (error) {
      await leave();
      throw error instanceof ReachError && error.code === busy.code ? toolFailure('retryable', busy) : error;
    }
    return (): Promise<void> => {
      released ??= leave();
      return released;
    };
  }
}

/** A call that a running tool makes already has that tool's locks. */
function isWithin(run: Run, holder: Run | undefined): boolean {
  return holder?.execution === run.execution && run.path.startsWith(`${holder.path}/`);
}
