const CAPACITY = 500;

/** The answers to the queries that were asked most lately. */
export class HotQueries<Answer> {
  /** A Map keeps insertion order, so its first key is the one unused for longest. */
  readonly #answers = new Map<string, Answer>();

  get(key: string): Answer | undefined {
    const answer = this.#answers.get(key);
    if (answer !== undefined) this.set(key, answer);
    return answer;
  }

  set(key: string, answer: Answer): void {
    this.#answers.delete(key);
    this.#answers.set(key, answer);
    if (this.#answers.size > CAPACITY) this.#answers.delete(this.#answers.keys().next().value as string);
  }
}
