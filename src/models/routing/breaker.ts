const FAILURES_TO_OPEN = 5;
const REST_MS = 15_000;

/** Notices that a model keeps failing, so that calls stop waiting on it. It is told the time, in milliseconds. */
export class Breaker {
  #failures = 0;
  #restUntil = 0;

  get open(): boolean {
    return this.#failures >= FAILURES_TO_OPEN;
  }

  /** Whether a call should go to the model. While it is open, one call after each rest finds out if it is back. */
  admits(now: number): boolean {
    if (!this.open) return true;
    if (now < this.#restUntil) return false;
    this.#restUntil = now + REST_MS;
    return true;
  }

  succeeded(): void {
    this.#failures = 0;
  }

  failed(now: number): void {
    this.#failures++;
    this.#restUntil = now + REST_MS;
  }
}
