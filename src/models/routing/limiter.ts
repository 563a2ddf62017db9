import { FairSemaphore } from '../../base/fair-semaphore.js';
import { sleep } from '../../base/sleep.js';
import type { ProviderConfig } from '../config.js';
import { type Booking, Rate } from './rate.js';

const DEFAULT_OVERFLOW_AT = 100;
/** A call that ends may have used fewer tokens than it booked, so a long wait is looked at again. */
const RECHECK_MS = 250;

/** The queue in front of one provider, shared by every task. Users take turns in it. */
export class Limiter {
  readonly rate: Rate;
  /** The runtime's calls in flight, across providers. */
  readonly #shared: FairSemaphore;
  readonly #own: FairSemaphore;
  /** Only its holder waits for the rate, so a throttled provider ties up none of the shared slots. */
  readonly #turn = new FairSemaphore(1);
  readonly #overflowAt: number;

  constructor(config: ProviderConfig, shared: FairSemaphore) {
    this.rate = new Rate(config);
    this.#shared = shared;
    this.#own = new FairSemaphore(config.concurrency ?? Infinity);
    this.#overflowAt = config.overflowAt ?? DEFAULT_OVERFLOW_AT;
  }

  /** Whether so many calls wait for this provider that a new one is better sent elsewhere. */
  get congested(): boolean {
    return this.#own.waiting + this.#turn.waiting >= this.#overflowAt;
  }

  /** Waits until a call may start. Follow it with `leave`, unless it rejects. */
  async enter(user: string, tokens: number, signal: AbortSignal): Promise<Booking> {
    if (!this.#own.tryAcquire()) await this.#own.acquire(user, signal);
    try {
      if (!this.rate.limited) {
        if (!this.#shared.tryAcquire()) await this.#shared.acquire(user, signal);
        // A 429 may have come meanwhile.
        if (!this.rate.limited) return this.rate.book(performance.now(), tokens);
        this.#shared.release();
      }
      return await this.#enterInTurn(user, tokens, signal);
    } catch (error) {
      this.#own.release();
      throw error;
    }
  }

  leave(): void {
    this.#shared.release();
    this.#own.release();
  }

  async #enterInTurn(user: string, tokens: number, signal: AbortSignal): Promise<Booking> {
    await this.#turn.acquire(user, signal);
    try {
      for (;;) {
        const waitMs = this.rate.waitMs(performance.now(), tokens);
        if (waitMs > 0) {
          await sleep(Math.min(Math.ceil(waitMs), RECHECK_MS), signal);
          continue;
        }
        await this.#shared.acquire(user, signal);
        const now = performance.now();
        if (this.rate.waitMs(now, tokens) === 0) return this.rate.book(now, tokens);
        this.#shared.release();
      }
    } finally {
      this.#turn.release();
    }
  }
}
