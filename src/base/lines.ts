/** Work that must not overlap, by key: each piece starts when the one before it on its key has settled. */
export class Lines {
  readonly #last = new Map<string, Promise<unknown>>();

  join<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.#last.get(key)?.then(work, work) ?? work()).finally(() => {
      if (this.#last.get(key) === turn) this.#last.delete(key);
    });
    this.#last.set(key, turn);
    return turn;
  }

  /** Resolves once all that has joined so far, on one key or on any, has settled. */
  async settled(key?: string): Promise<void> {
    await Promise.allSettled(key === undefined ? this.#last.values() : [this.#last.get(key)]);
  }
}
