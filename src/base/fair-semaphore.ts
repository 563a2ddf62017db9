/**
 * A fixed number of slots. Waiters are served in turn by owner, and in order within one owner,
 * so a user with a thousand waiting calls delays another user by one.
 */
export class FairSemaphore {
  #free: number;
  #waiting = 0;
  /** A Map keeps insertion order, so its first key is the owner whose turn it is. */
  readonly #queues = new Map<string, Set<() => void>>();

  constructor(slots: number) {
    this.#free = slots;
  }

  /** How many callers are waiting for a slot. */
  get waiting(): number {
    return this.#waiting;
  }

  /** Takes a slot if one is free. The fast path: it allocates nothing. */
  tryAcquire(): boolean {
    if (this.#free === 0) return false;
    this.#free--;
    return true;
  }

  /** Waits for a slot. Rejects with the signal's reason, holding nothing, if it aborts first. */
  async acquire(owner: string, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.tryAcquire()) return;

    const queue = this.#queues.getOrInsertComputed(owner, () => new Set());
    this.#waiting++;
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.#waiting--;
        queue.delete(grant);
        if (queue.size === 0) this.#queues.delete(owner);
      };
      const grant = (): void => {
        signal.removeEventListener('abort', abort);
        leave();
        resolve();
      };
      const abort = (): void => {
        leave();
        reject(signal.reason);
      };
      queue.add(grant);
      signal.addEventListener('abort', abort, { once: true });
    });
  }

  /** Gives a slot back, straight to the next waiter if there is one. */
  release(): void {
    for (const [owner, queue] of this.#queues) {
      this.#queues.delete(owner);
      this.#queues.set(owner, queue);
      queue.values().next().value?.();
      return;
    }
    this.#free++;
  }
}
