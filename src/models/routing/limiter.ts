import { FairSemaphore } from '../../base/fair-semaphore.js';
import { sleep } from '../../base/sleep.js';
import type { Rates } from '../../store/postgres/rates.js';
import type { Settings } from '../settings.js';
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
  readonly #provider: string;
  readonly #cluster: Rates | undefined;

  /** With `cluster`, the provider's stated limits hold for all nodes together. */
  constructor(config: Settings, shared: FairSemaphore, cluster?: Rates) {
    this.#provider = config.provider;
    this.#cluster = cluster;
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

  /** Replaces the estimate for a call that succeeded. */
  settle(booking: Booking, tokens: number): void {
    this.rate.settle(performance.now(), booking, tokens);
    // If this fails, the estimate stands.
    if (booking.shared !== undefined && this.rate.stated?.tokenLimit !== Infinity)
      this.#cluster?.settle(booking.shared, tokens).catch(() => {});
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
        let booking: Booking | undefined;
        try {
          if (this.rate.waitMs(performance.now(), tokens) === 0) booking = await this.#book(tokens, signal);
        } finally {
          if (!booking) this.#shared.release();
        }
        if (booking) return booking;
      }
    } finally {
      this.#turn.release();
    }
  }

  /** Gives nothing, after a pause, if other nodes have used up the provider's limits. */
  async #book(tokens: number, signal: AbortSignal): Promise<Booking | undefined> {
    const { stated } = this.rate;
    if (!this.#cluster || !stated) return this.rate.book(performance.now(), tokens);
    const { waitMs, booking: shared } = await this.#cluster.book({ provider: this.#provider, tokens, ...stated });
    if (waitMs > 0) await sleep(waitMs, signal);
    return shared === undefined ? undefined : Object.assign(this.rate.book(performance.now(), tokens), { shared });
  }
}
